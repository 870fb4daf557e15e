#include "probes/binary/binary.h"

namespace vt {
namespace {

const std::map<std::uint64_t, Arch> kMachines{{0x14c, Arch::X86},      {0x1c4, Arch::Arm},
                                              {0x8664, Arch::X86_64},  {0xaa64, Arch::Arm64},
                                              {0xa641, Arch::Arm64ec}, {0xa64e, Arch::Arm64}};

class Image {
 public:
  Image(const Bytes& file, const Bytes& sections) : file_(file), sections_(sections) {
    if (sections.size() > 96 * kSectionSize) throw Corrupt("it has more sections than Windows loads");
    for (std::uint64_t at = 0; at < sections.size(); at += kSectionSize) {
      file.require(sections.number(at + 20, 4), sections.number(at + 16, 4), "a section");
    }
  }

  // The names in a table of import descriptors, which ends with an empty one.
  [[nodiscard]] Strings imports(std::uint64_t address) const {
    constexpr std::uint64_t kEntrySize = 20;
    constexpr std::uint64_t kNameField = 12;
    Strings names;
    if (address == 0) return names;
    const Bytes table = from_address(address);
    for (std::uint64_t at = kNameField; table.number(at, 4) != 0; at += kEntrySize) {
      add_bounded(names, from_address(table.number(at, 4)).c_string(0));
    }
    return names;
  }

  static constexpr std::uint64_t kSectionSize = 40;

 private:
  [[nodiscard]] Bytes from_address(std::uint64_t address) const {
    for (std::uint64_t at = 0; at < sections_.size(); at += kSectionSize) {
      const auto into = address - sections_.number(at + 12, 4);
      const auto size = sections_.number(at + 16, 4);
      if (into < size) return file_.window(sections_.number(at + 20, 4) + into, size - into, "a section");
    }
    throw Corrupt("its import table points outside every section");
  }

  Bytes file_;
  Bytes sections_;
};

}  // namespace

std::optional<Binary> read_pe(const Bytes& file) {
  const std::uint64_t start = file.size() >= 64 ? file.number(60, 4) : file.size();
  if (start + 4 > file.size() || file.number(start, 4) != 0x4550) {
    if (contains(file.head(kSniffSize), "cannot be run in DOS mode"))
      throw Corrupt("its PE header is missing");
    return std::nullopt;
  }
  Binary binary;
  binary.format = Format::Pe;
  const auto machine = file.number(start + 4, 2);
  binary.arch = kMachines.contains(machine) ? kMachines.at(machine)
                                            : OrOther<Arch>::named("machine-" + std::to_string(machine));
  binary.kind = (file.number(start + 22, 2) & 0x2000U) != 0 ? Binary::Kind::Library : Binary::Kind::Program;
  const Bytes header = file.window(start + 24, file.number(start + 20, 2), "its optional header");
  binary.min_os = std::to_string(header.number(48, 2)) + '.' + std::to_string(header.number(50, 2));
  const Image image(file, file.window(start + 24 + header.size(),
                                      file.number(start + 6, 2) * Image::kSectionSize, "its section table"));

  const std::uint64_t directories = header.number(0, 2) == 0x20b ? 112 : 96;
  const auto directory = [&](std::uint64_t index) {
    return index < header.number(directories - 4, 4) ? header.number(directories + 8 * index, 4) : 0;
  };
  binary.needed = image.imports(directory(1));
  // A .NET assembly for any CPU calls itself x86.
  if (directory(14) != 0 && binary.arch == Arch::X86) binary.arch = Arch::DotNet;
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
