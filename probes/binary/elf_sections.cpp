#include "probes/binary/elf_sections.h"

namespace vt {
namespace {

// Only 64-bit little-endian files are read, since no other kind can be run.
constexpr std::string_view kUsualElf = "\177ELF\2\1";

Bytes section_header(const Bytes& file, std::uint64_t index) {
  constexpr std::uint64_t kHeaderSize = 64;
  return file.window(file.number(40, 8) + index * kHeaderSize, kHeaderSize, "its section table");
}

Bytes section_content(const Bytes& file, const Bytes& header) {
  return file.window(header.number(24, 8), header.number(32, 8), "a section");
}

}  // namespace

std::map<std::string, Bytes> elf_constant_sections(const Bytes& file) {
  constexpr std::uint64_t kProgramData = 1;
  constexpr std::uint64_t kLoaded = 2;
  constexpr std::uint64_t kWritable = 1;
  std::map<std::string, Bytes> sections;
  if (file.head(6) != kUsualElf || file.number(60, 2) == 0) return sections;
  const Bytes names = section_content(file, section_header(file, file.number(62, 2)));
  for (std::uint64_t index = 0; index < file.number(60, 2); ++index) {
    const Bytes header = section_header(file, index);
    if (header.number(4, 4) == kProgramData && (header.number(8, 8) & (kLoaded | kWritable)) == kLoaded)
      sections.emplace(names.c_string(header.number(0, 4)), section_content(file, header));
  }
  return sections;
}

std::optional<Bytes> elf_section(const Bytes& file, const std::string& name) {
  constexpr std::uint64_t kNoContent = 8;
  if (file.head(6) != kUsualElf || file.number(60, 2) == 0) return std::nullopt;
  const Bytes names = section_content(file, section_header(file, file.number(62, 2)));
  for (std::uint64_t index = 0; index < file.number(60, 2); ++index) {
    const Bytes header = section_header(file, index);
    const std::uint64_t at = header.number(0, 4);
    if (header.number(4, 4) != kNoContent && at + name.size() < names.size() &&
        names.read(at, name.size() + 1) == name + '\0')
      return section_content(file, header);
  }
  return std::nullopt;
}

Strings elf_functions_at(const Bytes& file, const std::vector<std::uint64_t>& addresses) {
  constexpr std::uint64_t kSymbolTable = 2;
  constexpr std::uint64_t kSymbolSize = 24;
  constexpr std::uint64_t kFunction = 2;
  Strings functions(addresses.size());
  if (file.head(6) != kUsualElf) return functions;
  for (std::uint64_t index = 0; index < file.number(60, 2); ++index) {
    const Bytes header = section_header(file, index);
    if (header.number(4, 4) != kSymbolTable) continue;
    const Bytes symbols = section_content(file, header);
    const Bytes names = section_content(file, section_header(file, header.number(40, 4)));
    for (std::uint64_t at = 0; at + kSymbolSize <= symbols.size(); at += kSymbolSize) {
      if ((symbols.number(at + 4, 1) & 0xfU) != kFunction) continue;
      const std::uint64_t start = symbols.number(at + 8, 8);
      const std::uint64_t size = symbols.number(at + 16, 8);
      for (std::size_t i = 0; i < addresses.size(); ++i) {
        if (addresses[i] - start < size) functions[i] = names.c_string(symbols.number(at, 4));
      }
    }
  }
  return functions;
}

}  // namespace vt
