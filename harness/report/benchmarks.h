#pragma once

// What every kind of report says of the benchmarks.

#include "harness/report/summary.h"

namespace vt {

std::string time_text(double seconds);
// "4.58 M"
std::string instructions_text(double count);

// With a heading row, and only the columns that some kernel fills.
Table benchmarks_table(const std::vector<Benchmark>& benchmarks);
// Which baseline was used, and how instructions were counted: a line each, where there was one.
Strings describe_method(const Report& report);

// There was a baseline, but no kernel was found to be slower, faster or the same.
bool decided_nothing(const Report& report);
// The smallest slowdown, in percent, that is ruled out in every kernel that is the same or faster.
std::optional<double> slowdown_ruled_out(const Report& report);
// That in words, with what is known of the other kernels. "" without a baseline.
std::string describe_sensitivity(const Report& report);
// describe_counts(), and what the benchmarks could see.
std::string describe_outcome(const Report& report);

// The factor from which, and to whose inverse, a plot must reach to tell all ratios apart.
double widest_ratio(const std::vector<Benchmark>& benchmarks);

// The operators of the user's cases that were compared with a baseline.
std::vector<Benchmark> largest_changes_first(std::vector<Benchmark> benchmarks);
std::string operator_of(const Benchmark& one);
// Those that account for most of the change in the whole: "addmm adds 7.1%, gelu saves 0.4%".
std::string describe_causes(const std::vector<Benchmark>& benchmarks);

}  // namespace vt
