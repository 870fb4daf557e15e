#pragma once

// A history, kernel by kernel.

#include "harness/report/step_search.h"
#include "harness/report/summary.h"

namespace vt {

// The surest first.
enum class Quantity { Instructions, PairedRatio, Time };

struct Trend {
  struct Point {
    const Report* run;
    std::size_t number;  // of the run in the history, from 1
    double value;
    Interval interval;
  };
  std::string kernel;
  Quantity quantity;
  std::string conditions;  // what was measured under others is never one trend with this
  std::vector<Point> points{};
  std::vector<StepAt> steps{};
};

// Those of one quantity and conditions come together.
std::vector<Trend> trends_of(const std::vector<Report>& history);

}  // namespace vt
