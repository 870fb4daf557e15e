#include "probes/binary/pe_image.h"

namespace vt {

std::optional<PeImage> PeImage::open(const Bytes& file) {
  const std::uint64_t start = file.size() >= 64 ? file.number(60, 4) : file.size();
  if (start + 4 <= file.size() && file.number(start, 4) == 0x4550) return PeImage(file, start + 4);
  if (contains(file.head(512), "cannot be run in DOS mode")) throw Corrupt("its PE header is missing");
  return std::nullopt;
}

PeImage::PeImage(const Bytes& file, std::uint64_t start)
    : file_header_(file.window(start, 20, "a header")),
      optional_header_(file.window(start + 20, file_header_.number(16, 2), "its optional header")) {
  constexpr std::uint64_t kRowSize = 40;
  const Bytes rows = file.window(start + 20 + optional_header_.size(), file_header_.number(2, 2) * kRowSize,
                                 "its section table");
  if (rows.size() > 96 * kRowSize) throw Corrupt("it has more sections than Windows loads");
  for (std::uint64_t at = 0; at < rows.size(); at += kRowSize) {
    const std::string name = rows.read(at, 8);
    sections_.push_back({name.substr(0, name.find('\0')), rows.number(at + 12, 4),
                         file.window(rows.number(at + 20, 4), rows.number(at + 16, 4), "a section")});
  }
}

std::uint64_t PeImage::directory(Directory index) const {
  const std::uint64_t first = word() == 8 ? 112 : 96;
  return index < optional_header_.number(first - 4, 4)
             ? optional_header_.number(first + std::uint64_t{8} * index, 4)
             : 0;
}

Bytes PeImage::from_address(std::uint64_t address) const {
  for (const auto& [name, start, content] : sections_) {
    if (const auto into = address - start; into < content.size())
      return content.window(into, content.size() - into, "a section");
  }
  throw Corrupt("its table of imports or exports points outside every section");
}

std::optional<Bytes> PeImage::section(const std::string& name) const {
  for (const auto& each : sections_) {
    if (each.name == name.substr(0, 8)) return each.content;
  }
  return std::nullopt;
}

std::vector<PeImage::ImportedLibrary> PeImage::libraries(Directory index) const {
  std::vector<ImportedLibrary> found;
  if (directory(index) == 0) return found;
  const bool is_delayed = index == DelayImports;
  const std::uint64_t name_field = is_delayed ? 4 : 12;
  const Bytes table = from_address(directory(index));
  Strings names;
  for (std::uint64_t at = 0; table.number(at + name_field, 4) != 0; at += is_delayed ? 32 : 20) {
    if (is_delayed && (table.number(at, 4) & 1U) == 0) continue;  // Visual C++ 6 wrote other addresses
    add_bounded(names, from_address(table.number(at + name_field, 4)).c_string(0));
    // Some linkers leave out the first of a plain import's two equal lists.
    found.push_back({names.back(), table.number(at + (is_delayed || table.number(at, 4) == 0 ? 16 : 0), 4)});
  }
  return found;
}

}  // namespace vt
