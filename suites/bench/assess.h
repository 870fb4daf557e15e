#pragma once

// Turns a comparison into results.

#include "suites/bench/compared.h"

namespace vt {

// Adds the baseline's side to a kernel's own measurements.
void add_comparison(Benchmark& benchmark, const Compared& compared);
Observation assess_kernel(const Benchmark& benchmark, const Compared& compared);
// What the run as a whole could see.
Observation assess_sensitivity(const Report& report);

}  // namespace vt
