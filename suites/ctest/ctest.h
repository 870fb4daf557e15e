#pragma once

#include "harness/model/report.h"
#include "harness/toolchain/subject.h"

namespace vt {

// The `ctest` suite: PyTorch's own C++ test programs, case by case. Adds to `results` even when it throws.
void run_ctest(const Subject& subject, Results& results);

}  // namespace vt
