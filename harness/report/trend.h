#pragma once

// A history, kernel by kernel.

#include "harness/report/summary.h"

namespace vt {

struct Trend {
  struct Point {
    const Report* run;
    std::size_t number;  // of the run in the history, from 1
    const Benchmark* benchmark;
  };
  struct Step {
    std::size_t first_point;  // the first that shows it
    double ratio;
  };
  std::string kernel;
  std::string host;  // times from different machines are never one trend
  std::vector<Point> points;
  std::vector<Step> steps;
};

std::vector<Trend> trends_of(const std::vector<Report>& history);
std::vector<Trend::Step> find_steps(const std::vector<double>& seconds);
// "run 12, 2026-01-30, 2.6.0 (1a2b3c4)"
std::string describe_run(const Trend::Point& point);
Table steps_table(const std::vector<Trend>& trends);

}  // namespace vt
