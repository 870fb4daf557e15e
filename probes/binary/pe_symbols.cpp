#include "probes/binary/binary.h"
#include "probes/binary/pe_image.h"

namespace vt {
namespace {

std::string ordinal_name(std::uint64_t ordinal) { return '#' + std::to_string(ordinal); }

void add_pe_imports(const PeImage& image, const PeImage::ImportedLibrary& library, Symbols& symbols) {
  const Bytes list = image.from_address(library.symbols);
  for (std::uint64_t at = 0; list.number(at, image.word()) != 0; at += image.word()) {
    const std::uint64_t entry = list.number(at, image.word());
    const bool is_ordinal = entry >> (8 * image.word() - 1) != 0;
    symbols.add_import(
        {is_ordinal ? ordinal_name(entry & 0xffffU) : image.from_address(entry).c_string(2), library.name});
  }
}

void add_pe_exports(const PeImage& image, Symbols& symbols) {
  const Bytes table = image.from_address(image.directory(PeImage::Exports));
  const auto list = [&](std::uint64_t count_field, std::uint64_t address_field) {
    const std::uint64_t size = 4 * table.number(count_field, 4);
    return size == 0 ? Bytes::of_memory({})
                     : image.from_address(table.number(address_field, 4))
                           .window(0, size, "its export table")
                           .in_memory();
  };
  const Bytes functions = list(20, 28);
  for (std::uint64_t at = 0; at < functions.size(); at += 4) {
    if (functions.number(at, 4) != 0) symbols.add_export(ordinal_name(table.number(16, 4) + at / 4));
  }
  const Bytes names = list(24, 32);
  for (std::uint64_t at = 0; at < names.size(); at += 4)
    symbols.add_export(image.from_address(names.number(at, 4)).c_string(0));
}

}  // namespace

Symbols read_pe_symbols(const Bytes& file) {
  Symbols symbols;
  const auto image = PeImage::open(file);
  if (!image) return symbols;
  for (const auto table : {PeImage::Imports, PeImage::DelayImports}) {
    for (const auto& library : image->libraries(table)) add_pe_imports(*image, library, symbols);
  }
  if (image->directory(PeImage::Exports) != 0) add_pe_exports(*image, symbols);
  symbols.finish();
  return symbols;
}

}  // namespace vt
