#pragma once

#include "harness/toolchain/subject.h"
#include "harness/toolchain/worker_build.h"
#include "suites/expect/expectations.h"

namespace vt {

// Loads the build and runs the smoke suites that the request names, adding to `results` even when
// it throws. Gives the subject's build its runtime facts.
void run_smoke(const Subject& subject, const WorkerFiles& files, const Expectations& expectations,
               Results& results);

// One blocked result for each requested suite that needs the build to load.
Results blocked_by_load(const Request& request);

}  // namespace vt
