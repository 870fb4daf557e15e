#include "probes/binary/elf_image.h"

namespace vt {

ElfImage::ElfImage(const Bytes& file)
    : word_(file.number(4, 1) == 2 ? 8 : 4),
      file_(file.in_order(file.number(5, 1) == 2 ? std::endian::big : std::endian::little)) {
  const auto is_one_or_two = [&](std::uint64_t offset) { return file_.number(offset, 1) - 1 < 2; };
  if (!is_one_or_two(4) || !is_one_or_two(5)) throw Corrupt("its ELF class or byte order is invalid");
  const std::uint64_t sizes = 28 + 3 * word_;  // where e_ehsize starts
  file_.require(file_.number(24 + 2 * word_, word_), file_.number(sizes + 6, 2) * file_.number(sizes + 8, 2),
                "its section table");
  if (const auto type = file_.number(16, 2); type != 2 && type != 3) return;
  read_segments(file_.number(24 + word_, word_), file_.number(sizes + 2, 2), file_.number(sizes + 4, 2));
  if (const Segment* dynamic = segment(Dynamic))
    read_dynamic(file_.window(dynamic->offset, dynamic->size, "its dynamic table"));
}

void ElfImage::read_segments(std::uint64_t offset, std::uint64_t entry_size, std::uint64_t count) {
  for (std::uint64_t i = 0; i < count; ++i) {
    const Bytes entry = file_.window(offset + i * entry_size, entry_size, "its program header table");
    const auto field = [&](std::uint64_t index) { return entry.number(index * word_, word_); };
    const Segment& next =
        segments_.emplace_back(Segment{entry.number(0, 4), entry.number(word_ == 8 ? 4 : 24, 4), field(1),
                                       field(2), field(4), field(word_ == 8 ? 6 : 7)});
    if (next.type == Load && next.size != 0) file_.require(next.offset, next.size, "a segment");
  }
  if (segment(Load) == nullptr) throw Corrupt("it has no segment to load");
}

void ElfImage::read_dynamic(const Bytes& table) {
  if (table.size() == 0) return;  // a file of debug information only
  for (std::uint64_t at = 0; at < table.size() && table.number(at, word_) != End;
       at += std::uint64_t{2} * word_) {
    if (entries_.size() > 4096) throw Corrupt("its dynamic table has no end");
    entries_.emplace(table.number(at, word_), table.number(at + word_, word_));
  }
  if (!has(StringTable)) throw Corrupt("its dynamic table has no strings");
}

const ElfImage::Segment* ElfImage::segment(SegmentType type) const {
  const auto found =
      std::find_if(segments_.begin(), segments_.end(), [&](const Segment& s) { return s.type == type; });
  return found == segments_.end() ? nullptr : &*found;
}

Bytes ElfImage::table(Tag tag) const {
  const std::uint64_t address = value(tag);
  for (const auto& s : segments_) {
    if (s.type == Load && address >= s.address && address - s.address < s.size)
      return file_.window(s.offset + (address - s.address), s.size - (address - s.address), "a segment");
  }
  throw Corrupt("its dynamic table points outside every segment");
}

Bytes ElfImage::strings() const {
  return table(StringTable).window(0, value(StringTableSize), "its string table");
}

Strings ElfImage::names(Tag tag) const {
  Strings all;
  for (auto [entry, end] = entries_.equal_range(tag); entry != end; ++entry)
    add_bounded(all, strings().c_string(entry->second));
  return all;
}

std::vector<ElfImage::VersionNeed> ElfImage::version_needs() const {
  std::vector<VersionNeed> needs;
  if (!has(VersionNeeds)) return needs;
  const Bytes rows = table(VersionNeeds);
  const Bytes text = strings();
  Strings all;
  for (std::uint64_t i = 0, at = 0; i < value(VersionNeedCount); ++i, at += rows.number(at + 12, 4)) {
    const std::string library = text.c_string(rows.number(at + 4, 4));
    add_bounded(all, library);
    std::uint64_t item = at + rows.number(at + 8, 4);
    for (std::uint64_t k = rows.number(at + 2, 2); k > 0; --k, item += rows.number(item + 12, 4)) {
      add_bounded(all, text.c_string(rows.number(item + 8, 4)));
      needs.push_back({library, all.back(), rows.number(item + 6, 2)});
    }
  }
  return needs;
}

}  // namespace vt
