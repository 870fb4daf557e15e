#pragma once

// The supervisor's side of the `ops` suite. Its cases are in suites/worker/ops.

#include "harness/toolchain/worker_build.h"

namespace vt {

// Runs the checks of cases that these filters choose, in workers of their own with these variables set.
// If the build does not load, that failure is among the results.
Observations run_operators(const Subject& subject, const WorkerFiles& files, const Strings& filters,
                           const StringMap& variables);

// Nothing if no `ops` check ran.
std::optional<OperatorCount> count_operators(const Observations& observations, const Runtime& runtime);

}  // namespace vt
