#pragma once

#include "harness/toolchain/worker_build.h"

namespace vt {

// --reference: runs `ops` on that libtorch, and returns the subject's target, changed so that its workers
// compare their results with those. Adds `build/reference` to `results`. Throws Unverified if the
// reference cannot be run.
Target trusting_reference(const std::string& path, const Subject& subject, const WorkerFiles& files,
                          const Selection& selection, Observations& observations);

}  // namespace vt
