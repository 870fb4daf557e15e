#include "suites/bench/workload.h"

#include "suites/bench/statistics.h"

namespace vt {

// The ends of the intervals are summed as they are, since one process's luck holds for all its operators.
Benchmark sum_of_workload(const std::vector<Benchmark*>& operators, double threshold) {
  Benchmark whole{kWorkload, operators.at(0)->threads};
  for (const Benchmark* one : operators)
    whole.baseline_seconds += one->ratio > 0 ? one->seconds / one->ratio : 0;
  const bool is_compared = whole.baseline_seconds > 0;
  for (Benchmark* one : operators) {
    if (is_compared && one->ratio <= 0) continue;
    whole.seconds += one->seconds;
    whole.seconds_interval.low += one->seconds_interval.low;
    whole.seconds_interval.high += one->seconds_interval.high;
    if (!is_compared) continue;
    const double share = one->seconds / one->ratio / whole.baseline_seconds;
    one->adds_to_workload = share * (one->ratio - 1);
    whole.ratio += share * one->ratio;
    whole.interval.low += share * one->interval.low;
    whole.interval.high += share * one->interval.high;
  }
  if (!is_compared) return whole;
  whole.change = classify({whole.ratio, whole.interval}, threshold);
  whole.ratio_of = Measure::Time;
  return whole;
}

bool may_move_workload(const Benchmark& one, const Benchmark& whole, double threshold) {
  const double share = one.seconds / one.ratio / whole.baseline_seconds;
  return share * ((one.change == Change::Slower ? one.ratio : one.interval.high) - 1) >= threshold / 5;
}

}  // namespace vt
