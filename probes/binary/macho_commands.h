#pragma once

#include "probes/binary/bytes.h"

namespace vt {

enum class LoadCommand : std::uint32_t {
  Segment32 = 0x1,
  SymbolTable = 0x2,
  LoadDylib = 0xc,
  IdDylib = 0xd,
  Segment64 = 0x19,
  Uuid = 0x1b,
  CodeSignature = 0x1d,
  LazyLoadDylib = 0x20,
  DyldInfo = 0x22,
  MinMacOS = 0x24,
  MinIOS = 0x25,
  BuildVersion = 0x32,
  LoadWeakDylib = 0x80000018,
  SearchPath = 0x8000001c,
  ReexportDylib = 0x8000001f,
  DyldInfoOnly = 0x80000022,
  LoadUpwardDylib = 0x80000023,
  ExportsTrie = 0x80000033,
};

// Of a thin Mach-O file.
void for_each_command(const Bytes& file, const std::function<void(LoadCommand, const Bytes&)>& visit);
// The name or path that a command holds.
inline std::string name_in(const Bytes& command) { return command.c_string(command.number(8, 4)); }
// The data whose offset and size stand at this place of a command.
inline Bytes data_of(const Bytes& file, const Bytes& command, std::uint64_t at, const char* what) {
  return file.window(command.number(at, 4), command.number(at + 4, 4), what);
}

}  // namespace vt
