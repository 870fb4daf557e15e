#pragma once

// Readers of executable formats. They read headers only, and throw Corrupt.

#include "harness/model/facts.h"
#include "probes/binary/bytes.h"

namespace vt {

// How many of a file's first bytes may_be_binary() wants.
inline constexpr std::size_t kSniffSize = 512;
bool may_be_binary(std::string_view head);

// A row per architecture slice, without its path. None if this is no binary.
std::vector<Binary> read_binary(const Bytes& bytes);

Binary read_elf(const Bytes& file);
bool is_macho(std::string_view head);
Binary read_macho(const Bytes& file);
// What the linker made of a thin file's content, or "".
std::string macho_uuid(const Bytes& file);
// Where a thin file takes a symbol such as _sgemm_ from: a library's install name, kAnyLoadedLibrary,
// or "" if it defines the symbol itself. Nothing if it has no such symbol.
std::optional<std::string> macho_symbol_source(const Bytes& file, const std::string& symbol);
inline const std::string kAnyLoadedLibrary = "*";
bool is_fat_macho(std::string_view head);
std::vector<Bytes> fat_slices(const Bytes& file);
// Nothing if this is only a DOS program, or text that starts with "MZ".
std::optional<Binary> read_pe(const Bytes& file);
// A member of a Windows .lib.
std::optional<Binary> read_coff_object(const Bytes& file);
// A row per architecture among the members, with their highest minimum OS.
std::vector<Binary> read_static_archive(const Bytes& file);

}  // namespace vt
