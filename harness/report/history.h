#pragma once

// What every kind of report says of a history.

#include "harness/report/trend.h"

namespace vt {

// "2026-01-30, 2.6.0 (1a2b3c4)"
std::string label_of(const Report& run);
// "run 12, 2026-01-30 09:15, 2.6.0 (1a2b3c4)"
std::string describe_run(const Report& run, std::size_t number);
// "instructions on Valgrind with avx2"
std::string describe_quantity(const Trend& trend);

struct StepChange {
  std::string kernel;
  std::string quantity;
  double ratio;
  Trend::Point before;
  Trend::Point after;
};
// The latest first, and within a run the worst.
std::vector<StepChange> steps_of(const std::vector<Trend>& trends);
Table steps_table(const std::vector<StepChange>& steps);
// For the number of each run with a step, how its build differs from those before the step. The latest first.
std::map<std::size_t, Strings, std::greater<>> changes_at(const std::vector<StepChange>& steps);
// The latest few.
Table failed_runs_table(const std::vector<Report>& history);

}  // namespace vt
