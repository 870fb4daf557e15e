#pragma once

#include "probes/binary/bytes.h"

namespace vt {

// The code and the read-only data, by section name. None if the file has no such table.
std::map<std::string, Bytes> elf_constant_sections(const Bytes& file);
std::optional<Bytes> elf_section(const Bytes& file, const std::string& name);

}  // namespace vt
