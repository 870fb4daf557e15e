#include "harness/report/trend.h"

#include "harness/model/wording.h"
#include "harness/os/interrupt.h"

namespace vt {
namespace {

// Counts move by a few tenths of a percent with the allocator's state.
constexpr double kSmallestStepOfCounts = 0.02;
constexpr double kSmallestStepOfRatios = 0.02;
constexpr double kSmallestStepOfTimes = 0.05;

// The first histories do not say which kind of baseline a ratio is to.
bool is_paired(const Report& run) { return !run.baseline || run.baseline->kind == BaselineKind::Libtorch; }

bool has_only_times(const Report& run) {
  return std::none_of(run.benchmarks.begin(), run.benchmarks.end(), [&](const Benchmark& one) {
    return one.instructions > 0 || (one.ratio > 0 && is_paired(run));
  });
}

std::string counting_conditions(const Report& run) {
  const Counting how = run.counting.value_or(Counting{.isa = run.host.isa});
  // Valgrind's CPU is the same on every runner that has these instruction sets.
  const std::string counter = how.counter == Counter::Valgrind ? "Valgrind"
                              : how.cpu.empty()                ? run.host.arch.name()
                                                               : how.cpu;
  return trim(counter + (how.isa.empty() ? "" : " with " + join({how.isa.begin(), how.isa.end()}, " ")));
}

// A run with counts or ratios is judged by those: its times move with the runner.
std::vector<StepAt> steps_in(const Trend& trend, const std::vector<bool>& only_times) {
  std::vector<double> values;
  std::vector<std::size_t> places;
  for (std::size_t i = 0; i < trend.points.size(); ++i) {
    if (trend.quantity == Quantity::Time && !only_times[trend.points[i].number - 1]) continue;
    values.push_back(trend.points[i].value);
    places.push_back(i);
  }
  if (trend.quantity == Quantity::Instructions) return find_jumps(values, kSmallestStepOfCounts);
  auto steps =
      find_steps(values, trend.quantity == Quantity::Time ? kSmallestStepOfTimes : kSmallestStepOfRatios);
  for (auto& step : steps) step.first_point = places[step.first_point];
  return steps;
}

}  // namespace

std::vector<Trend> trends_of(const std::vector<Report>& history) {
  std::map<std::tuple<Quantity, std::string, std::string>, std::vector<Trend::Point>> all;
  std::vector<bool> only_times;
  for (const Report& run : history) {
    throw_if_interrupted();
    only_times.push_back(has_only_times(run));
    const std::size_t number = only_times.size();
    const std::string host = run.host.cpu + ", " + count_of(run.host.cores, "core");
    const std::string counter = counting_conditions(run);
    for (const auto& one : run.benchmarks) {
      all[{Quantity::Time, host, one.id}].push_back({&run, number, one.seconds, one.seconds_interval});
      if (one.ratio > 0 && is_paired(run))
        all[{Quantity::PairedRatio, "", one.id}].push_back({&run, number, one.ratio, one.interval});
      if (const auto count = static_cast<double>(one.instructions); count > 0)
        all[{Quantity::Instructions, counter, one.id}].push_back({&run, number, count, {count, count}});
    }
  }
  std::vector<Trend> trends;
  for (auto& [key, points] : all) {
    const auto& [quantity, conditions, kernel] = key;
    Trend& trend = trends.emplace_back(Trend{kernel, quantity, conditions, std::move(points)});
    trend.steps = steps_in(trend, only_times);
  }
  return trends;
}

}  // namespace vt
