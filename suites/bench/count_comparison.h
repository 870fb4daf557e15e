#pragma once

// What instruction counts from two different runs can show.

#include "suites/bench/statistics.h"

namespace vt {

// Why this kernel's counts from two runs cannot be compared, or "" if they can. A dispatch level or BLAS
// kernel that differs although the CPU does not is the build's doing, and so is compared.
std::string why_unlike(const Counting& saved, const Counting& now, const std::string& kernel);

// `threshold` is a fraction.
Comparison compare_counts(std::uint64_t now, std::uint64_t saved, const OrOther<Counter>& counter,
                          double threshold);

}  // namespace vt
