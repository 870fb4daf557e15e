#pragma once

// Readers of executable formats. They throw Corrupt.

#include "harness/model/facts.h"
#include "probes/binary/symbols.h"

namespace vt {

// How many of a file's first bytes may_be_binary() wants.
inline constexpr std::size_t kSniffSize = 512;
bool may_be_binary(std::string_view head);

// How much to read. Each takes longer than the one before, and includes it.
enum class Depth { Headers, GpuCode, Symbols, Everything };

// A row per architecture slice, without its path. None if this is no binary.
std::vector<Binary> read_binary(const Bytes& bytes, Depth depth = Depth::Headers);

Binary read_elf(const Bytes& file);
Symbols read_elf_symbols(const Bytes& file);

bool is_macho(std::string_view head);
Binary read_macho(const Bytes& file);
Symbols read_macho_symbols(const Bytes& file);
bool macho_is_python_module(const Bytes& file);
// "" if every page matches its hash.
std::string macho_signature_fault(const Bytes& file);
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
Symbols read_pe_symbols(const Bytes& file);
// A member of a Windows .lib.
std::optional<Binary> read_coff_object(const Bytes& file);

// Of an ELF or PE file, as Binary::cuda_code.
std::map<std::string, std::size_t> read_cuda_code(const Bytes& file);
// A row per architecture among the members, with their highest minimum OS.
std::vector<Binary> read_static_archive(const Bytes& file);

}  // namespace vt
