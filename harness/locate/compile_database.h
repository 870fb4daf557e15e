#pragma once

#include "harness/os/files.h"

namespace vt {

struct Compilation {
  std::string object;
  std::string command;  // for a shell, in any folder
};

// By the file name of the source, from CMake's compile_commands.json. Sources that share a name are left out,
// since a symbol table does not tell them apart. Empty if the file is missing or damaged.
std::map<std::string, Compilation> read_compilations(const fs::path& database, const Strings& sources);

}  // namespace vt
