#pragma once

// The compiler, CMake and ninja or make.

#include "harness/toolchain/target.h"

namespace vt {

// The command that compiles C++ for the target. Throws Unverified if there is none.
Strings find_compiler(const Target& target);
// Why nothing can be compiled for the target, or "".
std::string missing_build_tool(const Target& target);
// What to add to an error about that, where the prebuilt bridge does not step in by itself.
std::string advice_without_compiler(const Target& target);
// Removes what a surrounding build would pass on to ours: its flags, toolchain and job server.
Environment clean_build_environment();
// ninja, or else make.
std::string build_tool();
// CMake with a generator and the compiler. Throws Unverified if a tool is missing.
Strings cmake_configure_command(const Target& target, const fs::path& source, const fs::path& build);

}  // namespace vt
