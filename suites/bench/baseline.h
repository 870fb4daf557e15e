#pragma once

#include "harness/os/files.h"
#include "suites/bench/statistics.h"

namespace vt {

// What may explain a difference in speed between two builds.
StringMap describe_for_speed(const Build& build);
// "BLAS: OpenBLAS in the baseline, reference here", for each that differs.
Strings differences(const StringMap& baseline, const StringMap& candidate);

// Seconds for one call, once per process. The calibrations are among the kernels.
using Times = std::map<std::string, Samples>;

struct Baseline {
  std::string cpu;
  OrOther<Arch> arch;
  int threads = 0;
  StringMap build;
  Times times;
};

// Throws Unverified, naming the file and the cause, if it is corrupt or from a newer version.
Baseline read_baseline(const fs::path& file);
void write_baseline(const fs::path& file, const Baseline& baseline, const std::string& saved_at);

}  // namespace vt
