#pragma once

#include "harness/toolchain/worker_build.h"

namespace vt {

// Compares each operator's results between dispatch levels, and gives what that adds to the observations.
// Workers send only checksums; where those differ, the operator runs again at both levels with its full
// results.
Observations compare_levels(const Subject& subject, const WorkerFiles& files,
                            const Observations& observations);

}  // namespace vt
