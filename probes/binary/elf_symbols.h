#pragma once

#include "probes/binary/bytes.h"

namespace vt {

// For each address, the function of the symbol table that holds it, or "". Exported or not, a function
// is there unless the file was stripped. Throws Corrupt.
Strings elf_functions_at(const Bytes& file, const std::vector<std::uint64_t>& addresses);

}  // namespace vt
