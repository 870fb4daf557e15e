// The gate on seeded samples. Nothing here is timed.

#include <cmath>
#include <random>

#include "harness/model/traits.h"
#include "harness/report/benchmarks.h"
#include "harness/report/step_search.h"
#include "suites/bench/count_comparison.h"
#include "suites/bench/drift.h"
#include "suites/bench/gate.h"
#include "suites/bench/plausibility.h"
#include "tests/unit/support.h"

namespace vt {
namespace {

TEST(Statistics, StudentsQuantilesMatchThePublishedTables) {
  EXPECT_NEAR(t_quantile(0.025, 1), 12.706, 0.01);
  EXPECT_NEAR(t_quantile(0.025, 10), 2.228, 0.002);
  EXPECT_NEAR(t_quantile(0.0005, 4), 8.610, 0.01);
}

TEST(Statistics, AChangeMustBeSignificantAndLargeEnough) {
  EXPECT_EQ(classify({1.10, {1.02, 1.18}}, 0.05), Change::Slower);
  EXPECT_EQ(classify({1.10, {0.99, 1.22}}, 0.05), Change::Inconclusive);
  EXPECT_EQ(classify({1.03, {1.02, 1.04}}, 0.05), Change::Same);
  EXPECT_EQ(classify({0.90, {0.85, 0.95}}, 0.05), Change::Faster);
}

// Forty kernels whose noise falls with the time spent on them, and a process in twenty disturbed by
// 30%. Kernel 0 is slowed, and kernel 1 is too noisy ever to be decided. The clock is simulated too.
struct SimulatedMachine {
  std::map<std::string, Comparison> run(double slowdown, double threshold) {
    Strings kernels;
    for (int i = 0; i < 40; ++i) kernels.push_back(std::to_string(i));
    seconds = 0;
    const auto measure = [&](const PerKernel& shares) {
      PerKernel samples;
      seconds += 1;
      for (const auto& [id, share] : shares) {
        seconds += share;

        const double noise = id == "1" ? 0.3 : std::hypot(0.005, 0.004 / std::sqrt(share));
        const double disturbance = random() % 20 != 0 ? 0 : random() % 2 == 0 ? 0.3 : -0.3;
        samples[id] =
            (id == "0" ? std::log(slowdown) : 0) + std::normal_distribution(0.0, noise)(random) + disturbance;
      }
      return samples;
    };
    return Gate{measure, [&] { return seconds; }, threshold}.compare(kernels);
  }
  std::mt19937 random{1};
  double seconds = 0;
};

TEST(Gate, BlamesAKernelThatIsThreePercentSlowerAndNoOther) {
  SimulatedMachine machine;
  int caught = 0;
  for (int run = 0; run < 40; ++run) {
    for (const auto& [id, comparison] : machine.run(1.03, 0.02)) {
      if (id == "0" && comparison.change == Change::Slower) ++caught;
      ASSERT_TRUE(id == "0" || comparison.change != Change::Slower) << "run " << run;
    }
    ASSERT_LT(machine.seconds, 85);
  }
  EXPECT_GE(caught, 36);
}

TEST(Gate, SpendsItsTimeOnDoubtfulKernels) {
  std::map<std::string, std::size_t> rounds;
  const auto measure = [&](const PerKernel& shares) {
    PerKernel samples;
    for (const auto& [id, share] : shares)
      samples[id] = (++rounds[id] % 2 == 0 ? 1 : -1) * (id == "noisy" ? 0.05 : 0.001);
    return samples;
  };
  const auto found = Gate{measure, [] { return 0.0; }}.compare({"quiet", "noisy"});
  EXPECT_EQ(found.at("noisy").change, Change::Same);
  EXPECT_EQ(rounds["quiet"], Gate::kFewestRounds);
  EXPECT_GT(rounds["noisy"], 2 * Gate::kFewestRounds);
}

TEST(Gate, CallsAFasterKernelFasterAndGivesUpOnAHopelessOne) {
  SimulatedMachine machine;
  const auto found = machine.run(0.8, 0.05);
  EXPECT_EQ(found.at("0").change, Change::Faster);
  EXPECT_EQ(found.at("1").change, Change::Inconclusive);
  EXPECT_LT(machine.seconds, Gate::kSecondsToSearch / 2);
}

TEST(Gate, ASlowdownThatDoesNotComeBackIsNone) {
  std::size_t calls = 0;
  const auto measure = [&](const PerKernel&) {
    ++calls;
    return PerKernel{{"a", (calls <= Gate::kFewestRounds ? 0.2 : 0) + (calls % 2 == 0 ? 0.001 : 0)}};
  };
  const Gate gate{measure, [] { return 0.0; }};
  EXPECT_EQ(gate.compare({"a"}).at("a").change, Change::Same);
  EXPECT_EQ(calls, 2 * Gate::kFewestRounds);
}

Times times_of(double machine, double build, double noise) {
  Times all;
  for (const double jitter : {1.0, 1 + noise, 1 + noise / 2, 1.0, 1 + noise / 4}) {
    for (const char* id : {"calibration/arithmetic", "calibration/memory", "calibration/threads"})
      all[id].push_back(machine * jitter);
    all["gemm/x"].push_back(machine * build * jitter);
  }
  return all;
}

TEST(SavedTimes, FailOnlyFarOutsideTheNoiseOfBothRuns) {
  const auto change = [](const Times& now, const Times& saved) {
    return classify(ratio_to_saved("gemm/x", now.at("gemm/x"), now, saved), 0.05);
  };
  const Times quiet = times_of(1, 1, 0.002);
  EXPECT_EQ(change(quiet, quiet), Change::Same);
  EXPECT_EQ(change(times_of(1, 1.15, 0.002), quiet), Change::Inconclusive);
  EXPECT_EQ(change(times_of(1, 1.4, 0.002), quiet), Change::Slower);
  EXPECT_EQ(change(times_of(1, 0.7, 0.002), quiet), Change::Faster);
  EXPECT_EQ(change(times_of(1, 1.4, 0.3), quiet), Change::Inconclusive);
  EXPECT_EQ(change(times_of(1, 1.4, 0.002), times_of(1, 1, 0.3)), Change::Inconclusive);
  EXPECT_EQ(change(times_of(1, 3, 0.3), times_of(1, 1, 0.3)), Change::Slower);
  // A slower machine is no slower build, and a faster one hides none.
  EXPECT_EQ(change(times_of(3, 1, 0.002), quiet), Change::Inconclusive);
  EXPECT_NE(change(times_of(0.8, 1.2, 0.002), quiet), Change::Same);
}

TEST(SavedTimes, ALongKernelIsNotBlamedForSharingItsCore) {
  const auto change = [](double seconds) {
    const Times saved = times_of(1, seconds, 0.002);
    Times crowded = times_of(1, 4 * seconds, 0.002);
    for (double& time : crowded.at("calibration/threads")) time *= 4;
    return classify(ratio_to_saved("gemm/x", crowded.at("gemm/x"), crowded, saved), 0.05);
  };
  EXPECT_EQ(change(10e-3), Change::Inconclusive);
  EXPECT_EQ(change(10e-6), Change::Slower);
}

TEST(SavedTimes, LargeDataIsNotBlamedForLeavingTheSharedCache) {
  const auto change = [](double build, DataSize data) {
    const Times now = times_of(1, build, 0.002);
    return classify(ratio_to_saved("gemm/x", now.at("gemm/x"), now, times_of(1, 1, 0.002), data), 0.05);
  };
  EXPECT_EQ(change(2.2, DataSize::WithinCalibration), Change::Slower);
  EXPECT_EQ(change(2.2, DataSize::BeyondCalibration), Change::Inconclusive);
  EXPECT_EQ(change(0.45, DataSize::BeyondCalibration), Change::Inconclusive);
  EXPECT_EQ(change(5, DataSize::BeyondCalibration), Change::Slower);
}

TEST(Counts, MoreIsSlowerPastTheThreshold) {
  const auto change = [](std::uint64_t now, Counter counter) {
    return compare_counts(now, 5000, counter, 0.05).change;
  };
  EXPECT_EQ(change(5000, Counter::Valgrind), Change::Same);
  EXPECT_EQ(change(5249, Counter::Valgrind), Change::Same);
  EXPECT_EQ(change(5251, Counter::Valgrind), Change::Slower);
  EXPECT_EQ(change(4700, Counter::Valgrind), Change::Faster);
  EXPECT_EQ(change(5400, Counter::Hardware), Change::Same);
  EXPECT_EQ(change(5700, Counter::Hardware), Change::Slower);
}

TEST(Counts, AreComparedOnlyWhereTheMachineExplainsNoDifference) {
  const Counting saved{Counter::Hardware, "Xeon", {"avx2"}, Level::Avx2, "Haswell"};
  EXPECT_EQ(
      why_unlike(saved, {Counter::Hardware, "Xeon", {"avx2"}, Level::Default, "Prescott"}, "gemm/float32/32"),
      "");
  EXPECT_THAT(why_unlike(saved, {Counter::Valgrind, "Xeon", {"avx2"}}, "add/float32"),
              HasSubstr("counters differ"));
  EXPECT_THAT(why_unlike(saved, {Counter::Hardware, "Xeon", {"avx2", "avx512f"}}, "add/float32"),
              HasSubstr("avx2 avx512f here"));
  const Counting zen{Counter::Hardware, "EPYC", {"avx2"}, Level::Avx2, "Zen"};
  EXPECT_EQ(why_unlike(saved, zen, "add/float32"), "");
  EXPECT_THAT(why_unlike(saved, zen, "gemm/float32/32"), HasSubstr("Haswell in the baseline, Zen here"));
  const Counting core{Counter::Hardware, "Core", {"avx2"}, Level::Avx2, "Haswell"};
  EXPECT_EQ(why_unlike(saved, core, "gemm/float32/32"), "");
  EXPECT_THAT(why_unlike(saved, core, "convolution/float32"), HasSubstr("oneDNN"));
}

TEST(Sensitivity, IsTheWidestIntervalOfEachKindOfKernel) {
  const auto kernel = [](double high, Change change, Measure measure) {
    return Benchmark{.id = "k", .ratio = 1, .interval = {0.9, high}, .change = change, .ratio_of = measure};
  };
  Report report;
  report.baseline = {BaselineKind::Saved};
  report.benchmarks = {kernel(1.795, Change::Inconclusive, Measure::Time)};
  EXPECT_TRUE(decided_nothing(report));
  EXPECT_THAT(describe_outcome(report), testing::StartsWith("nothing was decided about speed"));
  report.benchmarks.insert(
      report.benchmarks.end(),
      {kernel(1.0121, Change::Same, Measure::Instructions), kernel(1, Change::Same, Measure::Instructions),
       kernel(1.0349, Change::Same, Measure::Time), kernel(9, Change::Slower, Measure::Time)});
  EXPECT_EQ(describe_sensitivity(report),
            "it rules out 1.3% more instructions in 2 kernels, and a slowdown of 3.5% in 1 kernel, but 1 "
            "inconclusive kernel could be up to 80% slower");
  report.baseline->times_are_advice = true;
  EXPECT_EQ(describe_sensitivity(report), "it rules out 1.3% more instructions in 2 kernels");
  report.benchmarks = {kernel(9, Change::Slower, Measure::Instructions)};
  EXPECT_EQ(describe_sensitivity(report), "every kernel judged is slower");
}

TEST(Plausibility, WarnsOfSpeedsThatNoHealthyBuildHas) {
  const Capacity host{100e9, 20e9};
  const auto judge = [&](double factor) {
    const std::vector<Benchmark> kernels{{"gemm/float32/256", 1, 1 * factor, {}, 80e9},
                                         {"gemm/float32/256/threads", 2, 0.5 * factor * factor},
                                         {"copy/float32", 1, 1 * factor, {}, 0, 20e9},
                                         {"softmax/float32", 1, 1 * factor}};
    return judged(assess_plausibility(kernels, host, {{"softmax/float32", 3}}, {}));
  };
  EXPECT_EQ(count(judge(1), Status::Pass), 4);
  EXPECT_EQ(count(judge(16), Status::Warn), 4);
  EXPECT_THAT(result_named(judge(16), "bench/gemm/float32/256/peak").message,
              HasSubstr("5% of peak: this looks like reference BLAS"));
}

TEST(Differences, NameTheBlasAndOnlyTheFlagsThatDiffer) {
  const auto found =
      differences({{"BLAS", "OpenBLAS"}, {"BLAS threading", ""}, {"flags", "-O2 -fPIC -I/old"}},
                  {{"BLAS", "reference"},
                   {"BLAS threading", "tbb"},
                   {"BLAS kernels", "Zen"},
                   {"flags", "-O0 -fPIC -I/new"}});
  EXPECT_THAT(found, ElementsAre(testing::FieldsAre("BLAS", "OpenBLAS", "reference"),
                                 testing::FieldsAre("flags", "-O2", "-O0")));
}

TEST(Differences, KnowHowMklIsThreaded) {
  const auto threading = [](const std::string& layer) {
    return describe_for_speed({.runtime = Runtime{.loaded = {"/lib/libmkl_core.so.2", layer}}})
        .at("BLAS threading");
  };
  EXPECT_EQ(threading("/lib/libmkl_gnu_thread.so.2"), "openmp");
  EXPECT_EQ(threading("/lib/libmkl_sequential.so.2"), "serial");
}

TEST(Trend, MarksTheFirstRunOfAStepAndNoSpike) {
  for (unsigned seed = 0; seed < 50; ++seed) {
    std::mt19937 random(seed);
    std::vector<double> seconds;
    for (int run = 0; run < 40; ++run)
      seconds.push_back((run >= 25  ? 1.2
                         : run == 9 ? 1.5
                                    : 1) *
                        std::normal_distribution(1.0, 0.015)(random));
    const auto steps = find_steps(seconds, 0.05);
    ASSERT_EQ(steps.size(), 1) << seed;
    EXPECT_EQ(steps[0].first_point, 25) << seed;
  }
}

TEST(Trend, EachStepOfALongHistoryIsFoundWhereItIs) {
  std::mt19937 random(1);  // NOLINT(cert-msc32-c,cert-msc51-cpp)
  std::vector<double> seconds;
  for (const double level : {1.0, 1.3, 0.8, 2.0}) {
    for (int run = 0; run < 1251; ++run)
      seconds.push_back(level * std::normal_distribution(1.0, 0.015)(random));
  }
  std::vector<std::size_t> places;
  for (const auto& step : find_steps(seconds, 0.05)) places.push_back(step.first_point);
  EXPECT_THAT(places, ElementsAre(1251, 2502, 3753));
}

}  // namespace
}  // namespace vt
