#include "probes/binary/binary.h"
#include "probes/binary/pe_image.h"

namespace vt {
namespace {

const std::map<std::uint64_t, Arch> kMachines{{0x14c, Arch::X86},      {0x1c4, Arch::Arm},
                                              {0x8664, Arch::X86_64},  {0xaa64, Arch::Arm64},
                                              {0xa641, Arch::Arm64ec}, {0xa64e, Arch::Arm64}};

// An ARM64EC image calls itself x64. Only its table of hybrid code tells it apart.
bool has_hybrid_code(const PeImage& image) {
  constexpr std::uint64_t kTableField = 200;
  if (image.directory(PeImage::LoadConfiguration) == 0 || image.word() != 8) return false;
  const Bytes configuration = image.from_address(image.directory(PeImage::LoadConfiguration));
  return configuration.number(0, 4) >= kTableField + 8 && configuration.number(kTableField, 8) != 0;
}

}  // namespace

std::optional<Binary> read_pe(const Bytes& file) {
  const auto image = PeImage::open(file);
  if (!image) return std::nullopt;
  Binary binary;
  binary.format = Format::Pe;
  const auto machine = image->file_header().number(0, 2);
  binary.arch = kMachines.contains(machine) ? kMachines.at(machine)
                                            : OrOther<Arch>::named("machine-" + std::to_string(machine));
  binary.kind =
      (image->file_header().number(18, 2) & 0x2000U) != 0 ? Binary::Kind::Library : Binary::Kind::Program;
  const Bytes& header = image->optional_header();
  binary.min_os = std::to_string(header.number(48, 2)) + '.' + std::to_string(header.number(50, 2));
  for (const auto& library : image->libraries(PeImage::Imports)) binary.needed.push_back(library.name);
  for (const auto& library : image->libraries(PeImage::DelayImports)) binary.optional.push_back(library.name);
  // A .NET assembly for any CPU calls itself x86.
  if (image->directory(PeImage::DotNet) != 0 && binary.arch == Arch::X86) binary.arch = Arch::DotNet;
  if (binary.arch == Arch::X86_64 && has_hybrid_code(*image)) binary.arch = Arch::Arm64ec;
  return binary;
}

std::optional<Binary> read_coff_object(const Bytes& file) {
  if (file.size() < 20) return std::nullopt;
  // Import stubs, big objects and link-time code start with 0 and 0xffff.
  const auto machine = file.number(file.number(0, 4) == 0xffff0000 ? 6 : 0, 2);
  if (!kMachines.contains(machine)) return std::nullopt;
  Binary binary;
  binary.format = Format::Pe;
  binary.arch = kMachines.at(machine);
  return binary;
}

}  // namespace vt
