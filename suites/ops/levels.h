#pragma once

#include "harness/toolchain/worker_build.h"

namespace vt {

// Compares each operator's results between dispatch levels. Workers send only checksums; where those
// differ, the operator runs again at both levels with its full results. A failure that could not
// say which dtype is wrong gets another level's opinion.
void compare_levels(const Subject& subject, const WorkerFiles& files, Results& results);

}  // namespace vt
