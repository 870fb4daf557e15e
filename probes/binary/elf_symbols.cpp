#include "probes/binary/binary.h"
#include "probes/binary/elf_image.h"

namespace vt {
namespace {

// The table's length is recorded only in its hash table. GNU's holds just the defined symbols, which come
// last.
std::uint64_t count_by_gnu_hash(const ElfImage& image) {
  const Bytes hash = image.table(ElfImage::GnuHash);
  const std::uint64_t first_defined = hash.number(4, 4);
  const Bytes buckets =
      hash.window(16 + hash.number(8, 4) * image.word(), 4 * hash.number(0, 4), "its hash table");
  std::uint64_t last = 0;
  for (std::uint64_t at = 0; at < buckets.size(); at += 4) last = std::max(last, buckets.number(at, 4));
  if (last < first_defined) return first_defined;
  const std::uint64_t chains = 16 + hash.number(8, 4) * image.word() + buckets.size();
  while ((hash.number(chains + 4 * (last - first_defined), 4) & 1U) == 0) ++last;
  return last + 1;
}

std::uint64_t count_elf_symbols(const ElfImage& image) {
  if (image.has(ElfImage::GnuHash)) return count_by_gnu_hash(image);
  const unsigned width = image.file().number(18, 2) == 22 ? image.word() : 4;  // s390x's is wider
  return image.has(ElfImage::Hash) ? image.table(ElfImage::Hash).number(width, width) : 0;
}

std::map<std::uint64_t, std::string> defined_versions(const ElfImage& image, Symbols& symbols) {
  std::map<std::uint64_t, std::string> versions;
  if (!image.has(ElfImage::VersionDefinitions)) return versions;
  const Bytes rows = image.table(ElfImage::VersionDefinitions);
  for (std::uint64_t i = 0, at = 0; i < image.value(ElfImage::VersionDefinitionCount);
       ++i, at += rows.number(at + 16, 4)) {
    symbols.add_version(image.strings().c_string(rows.number(at + rows.number(at + 12, 4), 4)));
    // The first stands for the file itself, and its symbols have no version.
    if (rows.number(at + 4, 2) > 1) versions[rows.number(at + 4, 2)] = symbols.versions().back();
  }
  return versions;
}

}  // namespace

Symbols read_elf_symbols(const Bytes& file) {
  constexpr std::uint64_t kLocal = 0;
  constexpr std::uint64_t kGlobal = 1;
  constexpr std::uint64_t kNotDefault = 0x8000;
  constexpr std::uint64_t kOldestVersion = 2;  // which glibc gives to an import that names none
  const ElfImage image(file);
  Symbols symbols;
  if (!image.has(ElfImage::SymbolTable)) return symbols;
  const std::uint64_t count = count_elf_symbols(image);
  const bool is_wide = image.word() == 8;
  const std::uint64_t entry_size = is_wide ? 24 : 16;
  if (count > file.size() / entry_size) throw Corrupt("truncated: its symbol table lies past the end");
  const auto held = [&](ElfImage::Tag tag, std::uint64_t size) {
    return image.table(tag).window(0, size, "its symbol table").in_memory();
  };
  const Bytes table = held(ElfImage::SymbolTable, count * entry_size);
  const Bytes names = image.strings().in_memory();
  const auto indices = image.has(ElfImage::SymbolVersions)
                           ? std::optional(held(ElfImage::SymbolVersions, 2 * count))
                           : std::nullopt;
  auto defined = defined_versions(image, symbols);
  std::map<std::uint64_t, ElfImage::VersionNeed> needed;
  for (const auto& need : image.version_needs()) needed[need.index] = need;

  for (std::uint64_t i = 1; i < count; ++i) {
    const std::uint64_t kinds = i * entry_size + (is_wide ? 4 : 12);
    const std::uint64_t binding = table.number(kinds, 1) >> 4U;
    const bool is_defined = table.number(kinds + 2, 2) != 0;
    if (is_defined ? binding == kLocal : binding != kGlobal) continue;
    const std::uint64_t version = indices ? indices->number(2 * i, 2) : 0;
    const std::uint64_t index = version & ~kNotDefault;
    std::string name = names.c_string(table.number(i * entry_size, 4));
    if (is_defined) {
      symbols.add_export(name, defined[index], version == index || index == kOldestVersion);
    } else {
      symbols.add_import({std::move(name), needed[index].library, needed[index].version});
    }
  }
  symbols.finish();
  return symbols;
}

}  // namespace vt
