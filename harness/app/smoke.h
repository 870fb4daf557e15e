#pragma once

#include "harness/toolchain/worker_build.h"
#include "suites/expect/expectations.h"

namespace vt {

// Loads the build and runs the smoke suites that the request names. It adds to the report's observations
// even when it throws, and gives `report.torch` what the loaded library said of itself.
void run_smoke(const Subject& subject, const WorkerFiles& files, const Request& request,
               const Expectations& expectations, Report& report);

// One blocked result for each requested suite that needs the build to load.
Observations blocked_by_load(const Selection& selection);

}  // namespace vt
