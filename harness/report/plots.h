#pragma once

// Inline SVG for the HTML page, coloured by its style sheet.

#include "harness/report/markup.h"
#include "harness/report/trend.h"

namespace vt {

// A ratio and its interval, on a logarithmic axis from a half to two.
void add_ratio_plot(Node parent, const Benchmark& benchmark);
// A time as a bar, on a logarithmic axis from 100 ns to a second.
void add_time_plot(Node parent, const Benchmark& benchmark);
void add_trend_plot(Node parent, const Trend& trend);

}  // namespace vt
