#pragma once

#include "harness/locate/suspects.h"
#include "harness/toolchain/worker_build.h"

namespace vt {

// Runs each failed check again: under a sampler, without oneDNN, and on one thread. A trail has no code if
// its check did not fail again. There must be at least one failure.
std::vector<Trail> follow_trails(const Subject& subject, const WorkerFiles& files,
                                 const std::vector<const Observation*>& failures);

}  // namespace vt
