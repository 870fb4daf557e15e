#pragma once

#include "harness/toolchain/worker_build.h"

namespace vt {

// Runs each wrong check again under a sampler, and names in its result the code that is likely to be at
// fault.
void locate_faults(const Subject& subject, const WorkerFiles& files, Report& report);

}  // namespace vt
