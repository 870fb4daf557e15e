#pragma once

#include "harness/model/report.h"
#include "harness/toolchain/subject.h"
#include "harness/toolchain/worker_build.h"

namespace vt {

// Throws Unverified at once, before any timing, if a baseline or history file is unfit.
void check_bench_files(const Request& request);

// The `bench` suite. Adds to the report's checks and benchmarks.
void run_bench(const Subject& subject, const WorkerFiles& files, Report& report);

}  // namespace vt
