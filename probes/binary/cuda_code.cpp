// nvcc stores a container for each source file, with an entry for each kind of GPU code. NVIDIA does not
// document the layout; a test compares it with what nvcc was asked for.

#include "probes/binary/binary.h"
#include "probes/binary/elf_sections.h"
#include "probes/binary/pe_image.h"

namespace vt {
namespace {

constexpr std::string_view kContainerMagic = "\x50\xed\x55\xba";

std::optional<Bytes> section_of_gpu_code(const Bytes& file) {
  const std::string name = ".nv_fatbin";
  if (!file.head(2).starts_with("MZ")) return elf_section(file, name);
  const auto image = PeImage::open(file);
  return image ? image->section(name) : std::nullopt;
}

std::set<std::string> kinds_of_code(const Bytes& entries) {
  constexpr std::uint64_t kPtx = 1;
  constexpr std::uint64_t kMachineCode = 2;
  constexpr std::uint64_t kForOneGpu = 0x100000;
  constexpr std::uint64_t kForOneFamily = 0x200000;
  std::set<std::string> kinds;
  for (std::uint64_t at = 0; at < entries.size();) {
    const Bytes header = entries.window(at, entries.number(at + 4, 4), "its GPU code");
    const std::uint64_t kind = header.number(0, 2);
    const std::uint64_t flags = header.number(40, 8);
    const char* suffix = (flags & kForOneGpu) != 0 ? "a" : (flags & kForOneFamily) != 0 ? "f" : "";
    if (kind == kPtx || kind == kMachineCode)
      kinds.insert((kind == kPtx ? "compute_" : "sm_") + std::to_string(header.number(28, 1)) + suffix);
    at += header.size();
    at += entries.window(at, header.number(8, 8), "its GPU code").size();
  }
  return kinds;
}

}  // namespace

std::map<std::string, std::size_t> read_cuda_code(const Bytes& file) try {
  std::map<std::string, std::size_t> counts;
  const auto section = section_of_gpu_code(file);
  for (std::uint64_t at = 0; section && at + 16 <= section->size();) {
    if (section->read(at, kContainerMagic.size()) != kContainerMagic) {
      at += 8;  // padding
      continue;
    }
    const Bytes entries = section->window(at + 16, section->number(at + 8, 8), "its GPU code");
    for (const auto& kind : kinds_of_code(entries)) ++counts[kind];
    at += (16 + entries.size() + 7) / 8 * 8;
  }
  return counts;
} catch (const Corrupt&) {
  return {};  // the layout may have changed, which is no fault of the file
}

}  // namespace vt
