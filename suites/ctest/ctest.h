#pragma once

#include "harness/model/report.h"
#include "suites/ctest/test_programs.h"

namespace vt {

// The `ctest` suite: PyTorch's own C++ test programs, case by case. Adds to `results` even when it throws.
void run_ctest(const TestContext& context, const std::string& tests_folder, Observations& observations);

}  // namespace vt
