#pragma once

#include "harness/report/markup.h"
#include "harness/report/trend.h"

namespace vt {

// Adds a column to a table with a heading and a row for each kernel: its ratio and interval or, with no
// baseline, its time. The heading has the scale, which is logarithmic.
void add_kernel_plots(Node table, const std::vector<Benchmark>& benchmarks);

// A bar for each of these operators: what its change adds to the whole workload.
void add_workload_plot(Node parent, const std::vector<Benchmark>& largest_first);

// Each step links to the element whose id is anchor_of() its run.
void add_trend_plot(Node parent, const Trend& trend);
inline std::string anchor_of(std::size_t run_number) { return "run-" + std::to_string(run_number); }

}  // namespace vt
