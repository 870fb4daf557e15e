#pragma once

#include "harness/model/report.h"
#include "harness/toolchain/subject.h"
#include "harness/toolchain/worker_build.h"

namespace vt {

struct BenchRequest {
  const Selection& selection;
  const BenchOptions& options;
  const WorkerOptions& worker;  // for the baseline's
};

// Throws Unverified at once, before any timing, if a baseline or history file is unfit.
void check_bench_files(const BenchOptions& options);

// The `bench` suite. Adds to the report's checks and benchmarks.
void run_bench(const Subject& subject, const WorkerFiles& files, const BenchRequest& request, Report& report);

}  // namespace vt
