#pragma once

#include "harness/model/report.h"

namespace vt {

// What this host can do on one core, measured without libtorch.
struct Capacity {
  double flops_per_second = 0;  // in float32
  double bytes_per_second = 0;
  bool contended = false;
};

// Warnings of speeds that no healthy build has, which need no baseline. `at_lowest_level` has the
// seconds of some kernels with dispatch forced to the lowest level.
Observations assess_plausibility(const std::vector<Benchmark>& benchmarks, const Capacity& capacity,
                                 const std::map<std::string, double>& at_lowest_level, const Build& build);

inline const Strings kVectorKernels{"add/float32", "exp/float32", "tanh/float32", "softmax/float32"};

}  // namespace vt
