// The gate on seeded samples. Nothing here is timed.

#include <cmath>
#include <random>

#include "harness/report/trend.h"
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

// Twenty kernels with 2% of noise, and a process in twenty disturbed by 30%. Kernel 0 is slowed.
struct SimulatedMachine {
  std::map<std::string, Comparison> run(double slowdown) {
    Strings kernels;
    for (int i = 0; i < 20; ++i) kernels.push_back(std::to_string(i));
    const auto measure = [&](const Strings& ids) {
      std::map<std::string, double> samples;
      for (const auto& id : ids) {
        ++rounds[id];
        const double disturbance = random() % 20 != 0 ? 0 : random() % 2 == 0 ? 0.3 : -0.3;
        samples[id] =
            (id == "0" ? std::log(slowdown) : 0) + std::normal_distribution(0.0, 0.02)(random) + disturbance;
      }
      return samples;
    };
    return Gate{measure, [](const std::string&, const Samples& samples,
                            std::size_t n) { return estimate(locate(samples), n); }}
        .compare(kernels);
  }
  std::mt19937 random{1};
  std::map<std::string, int> rounds;
};

TEST(Gate, BlamesTheSlowedKernelAndNoOther) {
  SimulatedMachine machine;
  int caught = 0;
  for (int run = 0; run < 60; ++run) {
    for (const auto& [id, comparison] : machine.run(1.10)) {
      if (id == "0" && comparison.change == Change::Slower) ++caught;
      if (id != "0") {
        ASSERT_NE(comparison.change, Change::Slower) << "run " << run;
      }
    }
  }
  EXPECT_GE(caught, 57);
  EXPECT_LT(machine.rounds["1"], 60 * Gate::kMostRounds * 3 / 4);
}

TEST(Gate, ASlowdownThatDoesNotComeBackIsInconclusive) {
  int calls = 0;
  const auto measure = [&](const Strings&) {
    ++calls;
    return std::map<std::string, double>{
        {"a", (calls <= Gate::kFirstRounds ? 0.2 : 0) + 0.001 * (calls % 2)}};
  };
  const Gate gate{measure, [](const std::string&, const Samples& samples, std::size_t n) {
                    return estimate(locate(samples), n);
                  }};
  EXPECT_EQ(gate.compare({"a"}).at("a").change, Change::Inconclusive);
}

TEST(Drift, ASlowerMachineIsNoSlowerBuild) {
  const auto times = [](double machine, double build) {
    Times all;
    for (const double jitter : {0.999, 1.0, 1.001, 1.0, 1.0}) {
      for (const char* id : {"calibration/arithmetic", "calibration/memory", "calibration/threads"})
        all[id].push_back(machine * jitter);
      all["gemm/x"].push_back(machine * build * jitter);
    }
    return all;
  };
  const auto change = [&](const Times& now) {
    return classify(ratio_to_saved("gemm/x", logarithms_of(now.at("gemm/x")), now, times(1, 1), 1), 0.05);
  };
  EXPECT_NE(change(times(1.3, 1)), Change::Slower);
  EXPECT_EQ(change(times(1, 1.1)), Change::Slower);
  EXPECT_EQ(change(times(0.9, 1.2)), Change::Slower);
}

TEST(Plausibility, WarnsOfSpeedsThatNoHealthyBuildHas) {
  const Capacity host{100e9, 20e9};
  const auto judge = [&](double factor) {
    const std::vector<Benchmark> kernels{{"gemm/float32/256", 1, 1 * factor, {}, 80e9},
                                         {"gemm/float32/256/threads", 2, 0.5 * factor * factor},
                                         {"copy/float32", 1, 1 * factor, {}, 0, 20e9},
                                         {"softmax/float32", 1, 1 * factor}};
    return judge_plausibility(kernels, host, {{"softmax/float32", 3}}, {});
  };
  EXPECT_EQ(count(judge(1), Status::Pass), 4);
  EXPECT_EQ(count(judge(16), Status::Warn), 4);
  EXPECT_THAT(result_named(judge(16), "bench/gemm/float32/256/peak").message,
              HasSubstr("5% of peak: this looks like reference BLAS"));
}

TEST(Differences, NameTheBlasAndOnlyTheFlagsThatDiffer) {
  EXPECT_THAT(
      differences({{"BLAS", "OpenBLAS"}, {"flags", "-O2 -fPIC"}},
                  {{"BLAS", "reference"}, {"flags", "-O0 -fPIC"}}),
      ElementsAre("BLAS: OpenBLAS in the baseline, reference here", "flags: -O2 in the baseline, -O0 here"));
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
    const auto steps = find_steps(seconds);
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
  for (const auto& step : find_steps(seconds)) places.push_back(step.first_point);
  EXPECT_THAT(places, ElementsAre(1251, 2502, 3753));
}

}  // namespace
}  // namespace vt
