// A libFuzzer target for the reader that VT_FUZZ_READER names: elf, macho, pe or ar.
// scripts/fuzz builds and runs it.

#include <cstdlib>

#include "probes/binary/binary.h"
#include "probes/binary/elf_sections.h"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  static const std::string reader = std::getenv("VT_FUZZ_READER");
  const std::string_view input(reinterpret_cast<const char*>(data), size);
  const vt::Bytes bytes = vt::Bytes::of_memory(input);
  try {
    if (reader == "elf") vt::read_elf(bytes);
    if (reader == "elf") vt::elf_functions_at(bytes, {0x1000});
    if (reader == "macho" && vt::is_fat_macho(input)) vt::read_binary(bytes);
    if (reader == "macho") vt::read_macho(bytes);
    if (reader == "macho") vt::macho_symbol_source(bytes, "_sgemm_");
    if (reader == "pe") vt::read_pe(bytes);
    if (reader == "ar") vt::read_static_archive(bytes);
  } catch (const vt::Corrupt&) {
    return 0;  // the one way in which a reader may refuse
  }
  return 0;
}
