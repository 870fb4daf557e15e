#pragma once

#include "probes/binary/bytes.h"

namespace vt {

// For each address, the function of the symbol table that holds it, or "". Exported or not, a function
// is there unless the file was stripped. Throws Corrupt.
Strings elf_functions_at(const Bytes& file, const std::vector<std::uint64_t>& addresses);

// The code and the read-only data, by section name. None if the file has no such table.
std::map<std::string, Bytes> elf_constant_sections(const Bytes& file);
std::optional<Bytes> elf_section(const Bytes& file, const std::string& name);

}  // namespace vt
