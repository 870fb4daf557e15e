#pragma once

#include "harness/toolchain/installation.h"

namespace vt {

// The built-in cases of the operators that match a glob, or all of them, each as a row of its own. Throws
// Unverified if there is none.
std::string list_cases(const Installation& installation, const Strings& operators);

}  // namespace vt
