#pragma once

#include "harness/toolchain/installation.h"

namespace vt {

// Runs a command, and writes the operator calls of each Python in it to `output`, as cases. Gives the
// command's exit status. Throws Unverified if that is 0 and there is nothing to write.
int record_cases(const Strings& command, const std::string& output, const Installation& installation);

}  // namespace vt
