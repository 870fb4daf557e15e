#pragma once

#include "harness/os/files.h"
#include "suites/bench/statistics.h"

namespace vt {

// Seconds for one call, once per process. The calibrations are among the kernels.
using Times = std::map<std::string, Samples>;

// Instructions for one call of each kernel that could be counted.
struct Counts {
  Counting how;
  std::map<std::string, std::uint64_t> instructions{};
};

struct Baseline {
  std::string saved;  // when
  std::string cpu;
  OrOther<Arch> arch;
  int threads = 0;
  StringMap build;
  Times times;
  Counts counts;
};

// Throws Unverified, naming the file and the cause, if it is corrupt or from a newer version.
Baseline read_baseline(const fs::path& file);
void write_baseline(const fs::path& file, const Baseline& baseline);

}  // namespace vt
