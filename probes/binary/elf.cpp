#include "probes/binary/binary.h"
#include "probes/binary/elf_image.h"

namespace vt {
namespace {

OrOther<Arch> elf_architecture(std::uint64_t machine, std::endian order) {
  using enum Arch;
  static const std::map<std::uint64_t, Arch> known{
      {3, X86},    {21, Ppc64},   {22, S390x},    {40, Arm},  {62, X86_64},      {183, Arm64},
      {190, Cuda}, {224, AmdGpu}, {243, Riscv64}, {247, Bpf}, {258, Loongarch64}};
  if (machine == 21 && order == std::endian::little) return Ppc64le;
  return known.contains(machine) ? known.at(machine)
                                 : OrOther<Arch>::named("machine-" + std::to_string(machine));
}

std::uint64_t largest_page(const ElfImage& image) {
  std::uint64_t bits = 0;
  for (const auto& segment : image.segments()) {
    // A page must divide both the alignment and the distance from file offset to address.
    if (segment.type == ElfImage::Load && segment.size != 0)
      bits |= segment.alignment | (segment.address - segment.offset);
  }
  return bits & (~bits + 1);
}

bool is_elf_program(const ElfImage& image) {
  constexpr std::uint64_t kPositionIndependentProgram = 0x08000000;
  return image.file().number(16, 2) == 2 ||
         (image.value(ElfImage::Flags1) & kPositionIndependentProgram) != 0 ||
         (image.segment(ElfImage::Interpreter) != nullptr && !image.has(ElfImage::Soname));
}

}  // namespace

Binary read_elf(const Bytes& file) {
  const ElfImage image(file);
  Binary binary;
  binary.format = Format::Elf;
  binary.arch = elf_architecture(image.file().number(18, 2),
                                 file.number(5, 1) == 1 ? std::endian::little : std::endian::big);
  if (image.segments().empty()) return binary;
  binary.kind = is_elf_program(image) ? Binary::Kind::Program : Binary::Kind::Library;
  binary.page_size = largest_page(image);
  binary.needed = image.names(ElfImage::Needed);
  binary.install_name = join(image.names(ElfImage::Soname), "");
  binary.has_runpath = image.has(ElfImage::Runpath);
  binary.search_paths =
      split(join(image.names(binary.has_runpath ? ElfImage::Runpath : ElfImage::Rpath), ":"), ":");
  for (const auto& need : image.version_needs()) binary.symbol_versions[need.library].push_back(need.version);
  // Without the marker, glibc on x86 takes a library to need an executable stack.
  const ElfImage::Segment* stack = image.segment(ElfImage::GnuStack);
  binary.executable_stack =
      stack != nullptr ? (stack->flags & 1U) != 0 : binary.arch.is_one_of({Arch::X86, Arch::X86_64});
  return binary;
}

}  // namespace vt
