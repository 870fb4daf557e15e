#pragma once

#include "harness/os/files.h"
#include "probes/binary/bytes.h"

namespace vt {

// Each is "" where nothing tells.
struct CodePlace {
  std::string function{};  // mangled
  std::string source{};    // the file that was compiled, without its folder
};

// What an ELF file's symbol table says of each address; nothing if it has none. Throws Corrupt.
std::optional<std::vector<CodePlace>> places_in_elf(const Bytes& file,
                                                    const std::vector<std::uint64_t>& addresses);
// Unlike elf_functions_at, these hold the whole table in memory. If the library was stripped, the table is
// taken from its separate debug file.
std::vector<CodePlace> places_in_code(const fs::path& library, const std::vector<std::uint64_t>& addresses);

}  // namespace vt
