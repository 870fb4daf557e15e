#pragma once

// Inline SVG for the HTML page, coloured by its style sheet.

#include "harness/report/trend.h"

namespace vt {

std::string html_escaped(const std::string& text);
// A ratio and its interval, on a logarithmic axis from a half to two.
std::string ratio_plot(const Benchmark& benchmark);
// A time as a bar, on a logarithmic axis from 100 ns to a second.
std::string time_plot(const Benchmark& benchmark);
std::string trend_plot(const Trend& trend);

}  // namespace vt
