#pragma once

#include "harness/toolchain/target.h"

namespace vt {

// Reads and expands the files of --cases, and gives them as the worker takes them. Throws Unverified, with
// the file, the line and the cause.
std::string read_case_files(const Strings& files);

// The same for the same cases, wherever they were written.
std::string digest_of_cases(const std::string& cases);

// Has the target's workers run these cases, with the operators of these libraries. `file` is written.
void give_cases(Target& target, const std::string& cases, const Strings& libraries, const fs::path& file);

}  // namespace vt
