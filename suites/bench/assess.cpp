#include "suites/bench/assess.h"

#include "harness/model/wording.h"
#include "harness/report/benchmarks.h"

namespace vt {
namespace {

std::string describe_change(const Benchmark& benchmark) {
  const std::string change = benchmark.change.name() + ": ";
  if (benchmark.ratio_of == Measure::Instructions) {
    return change + fmt::format("runs {} times as many instructions as the baseline ({} against {}){}",
                                fixed(benchmark.ratio, 3), benchmark.instructions,
                                benchmark.baseline_instructions,
                                benchmark.change == Change::Faster ? ", though fewer can take longer" : "");
  }
  return change + fmt::format("takes {} times as long as the baseline ({} to {})", fixed(benchmark.ratio, 3),
                              fixed(benchmark.interval.low, 3), fixed(benchmark.interval.high, 3));
}

std::string describe_differences(const std::vector<Difference>& differences) {
  Strings lines;
  for (const auto& [trait, before, after] : differences)
    lines.push_back(fmt::format("{}: {} in the baseline, {} here", trait, before, after));
  return lines.empty() ? "the builds have the same BLAS, OpenMP, flags and dispatch level"
                       : join(lines, "\n");
}

std::string advice_on_doubt(const BaselineUsed& baseline) {
  return baseline.kind == BaselineKind::Saved
             ? "Times from another run show only a large slowdown. To see a small one, compare with the old "
               "build itself: --baseline LIBTORCH."
             : "The machine was too noisy to rule out a slowdown. Time it again with --filter, or on a "
               "quieter machine.";
}

}  // namespace

void add_comparison(Benchmark& benchmark, const Compared& compared) {
  if (!compared.kernels.contains(benchmark.id)) return;
  const auto& [ratio, change, measure] = compared.kernels.at(benchmark.id);
  benchmark.ratio = ratio.value;
  benchmark.interval = ratio.interval;
  benchmark.change = change;
  benchmark.ratio_of = measure;
  // A paired ratio is far surer than either side's own time.
  benchmark.baseline_seconds = measure == Measure::Time ? benchmark.seconds / ratio.value : 0;
  const Baseline& saved = compared.saved;
  if (saved.times.contains(benchmark.id))
    benchmark.baseline_seconds = typical_seconds(saved.times.at(benchmark.id)).value;
  if (saved.counts.instructions.contains(benchmark.id))
    benchmark.baseline_instructions = saved.counts.instructions.at(benchmark.id);
}

Observation assess_kernel(const Benchmark& benchmark, const Compared& compared) {
  const std::string id = "bench/" + benchmark.id;
  if (compared.its_failures.contains(benchmark.id))
    return {id, kConcern,
            "not compared, as the baseline failed: " + compared.its_failures.at(benchmark.id).message};
  if (!benchmark.change.is_set()) {
    return {.id = id,
            .outcome = kConcern,
            .message = "new: the baseline lacks this kernel",
            .fix = "Make a new baseline.",
            .cause = "new kernel"};
  }
  const std::string change = describe_change(benchmark);
  if (benchmark.change == Change::Inconclusive)
    return {.id = id,
            .outcome = kConcern,
            .message = change,
            .fix = advice_on_doubt(compared.baseline),
            .cause = "inconclusive"};
  if (benchmark.change != Change::Slower) return {id, kRight, change};
  const bool is_counted = benchmark.ratio_of == Measure::Instructions;
  return {
      .id = id,
      .outcome = compared.baseline.times_are_advice && !is_counted ? kConcern : kUnmet,
      .message = change + '\n' + describe_differences(compared.differences),
      .fix = std::string(compared.differences.empty()
                             ? "Look at what changed in the source or in a library that it loads."
                             : "Undo the differences above one at a time.") +
             (is_counted ? " More instructions need not take longer: --baseline LIBTORCH compares the times."
                         : ""),
      .cause = "slower"};
}

Observation assess_sensitivity(const Report& report) {
  return {.id = "bench/sensitivity",
          .outcome = decided_nothing(report) ? kUnknown : kRight,
          .message = describe_sensitivity(report),
          .incidental = true,
          .is_named = true};
}

}  // namespace vt
