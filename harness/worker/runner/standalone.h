#pragma once

#include "harness/worker/runner/check_test.h"

namespace vt {

// Runs as an ordinary GoogleTest program, with its flags and its printer. Returns the exit status.
int run_standalone(RunSettings& settings);

}  // namespace vt
