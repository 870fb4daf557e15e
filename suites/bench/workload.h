#pragma once

// The operators of the user's cases, taken together.

#include "harness/model/report.h"

namespace vt {

// Gives their sum, and sets what each one's change adds to it. Where some were compared with a baseline, only
// those count. `threshold` is a fraction.
Benchmark sum_of_workload(const std::vector<Benchmark*>& operators, double threshold);
// Whether its change could move the whole by a fifth of the threshold.
bool may_move_workload(const Benchmark& one, const Benchmark& whole, double threshold);

}  // namespace vt
