// The rules of the verdict, on random runs.

#include <random>

#include "harness/model/known_defects.h"
#include "harness/model/wording.h"
#include "harness/os/files.h"
#include "tests/unit/defect_samples.h"
#include "tests/unit/support.h"

namespace vt {
namespace {

constexpr unsigned kRuns = 500;

class RandomRun {
 public:
  explicit RandomRun(unsigned seed) : random_(seed) {
    for (std::size_t count = below(12); count > 0; --count) {
      const std::string id = pick(kIds);
      observations.push_back({.id = id,
                              .outcome = pick(std::vector<Outcome>{kRight, kConcern, kSkipped, kUnknown,
                                                                   Remark{}, Threw{Threw::Kind::NotOffered},
                                                                   Threw{Threw::Kind::ChangedInterface}}),
                              .relies_on = relies_on(id)});
    }
    observations.push_back({"build/load"});
  }

  std::size_t below(std::size_t limit) { return random_() % limit; }
  template <typename Item>
  Item pick(const std::vector<Item>& items) {
    return items[below(items.size())];
  }

  Outcome death() {
    return Died{static_cast<Ending>(below(static_cast<std::size_t>(Ending::Other) + 1)),
                pick(Strings{"", "fbgemm::FindMinMax", "at::native::apply_grad_input"}),
                pick(Strings{"", "here"})};
  }

  Outcome fault() {
    const std::string dtype = pick(Strings{"", "float32", "bfloat16", "complex64", "int8"});
    const std::string error = pick(Strings{"INTERNAL ASSERT FAILED", "Your CPU does not support FBGEMM"});
    return pick(std::vector<Outcome>{kUnmet, Wrong{.dtype = dtype}, Threw{Threw::Kind::Error, error, dtype},
                                     death()});
  }

  Observation& add(const std::string& id, const Outcome& outcome) {
    const auto place = observations.begin() + static_cast<std::ptrdiff_t>(below(observations.size() + 1));
    return *observations.insert(place, {.id = id, .outcome = outcome, .relies_on = relies_on(id)});
  }

  std::string version() {
    return pick(Strings{"", "0.0.0", "1.13.1", "2.1.2", "2.4.1", "2.13.0", "2.17.0", "9.0"});
  }

  inline static const Strings kIds{"blas/dot/bfloat16",
                                   "blas/gemm/float32",
                                   "tensor/convolution/float32",
                                   "ops/avx2/group_norm",
                                   "ops/default/quantized.linear_dynamic",
                                   "ops/neon/upsample_nearest3d",
                                   "vec/sve/tanh/float32",
                                   "ctest/program/Suite.Case"};
  Observations observations;

 private:
  Strings relies_on(const std::string& id) {
    if (!relied_on_.contains(id)) relied_on_[id] = {pick(Strings{"none", "blas/*", "ops/*", "*"})};
    return relied_on_[id];
  }

  std::mt19937 random_;
  std::map<std::string, Strings> relied_on_;
};

TEST(JudgeProperty, WithoutAFaultNothingFails) {
  for (unsigned seed = 0; seed < kRuns; ++seed) {
    RandomRun run(seed);
    ASSERT_EQ(concluded(run.observations, {}, run.version()).verdict, Verdict::Verified) << seed;
  }
}

TEST(JudgeProperty, WhatWentWrongFailsEvenIfItDoesNotRepeat) {
  for (unsigned seed = 0; seed < kRuns; ++seed) {
    RandomRun run(seed);
    for (std::size_t count = 1 + run.below(4); count > 0; --count) {
      const std::string id = run.pick(RandomRun::kIds);
      const int round = static_cast<int>(run.below(3));
      run.add(id, run.fault()).round = {round};
      if (run.below(2) == 0) continue;
      run.add(id, kRight).round = {10};
      run.add(id, kRight).round = {11, "without X=1"};
    }
    ASSERT_EQ(concluded(run.observations, {.verdict = {.waivers = {{"audit"}}}}, run.version()).verdict,
              Verdict::Failed)
        << seed;
  }
}

TEST(JudgeProperty, AFaultThatIsPutOnTheMachineIsNoAnswer) {
  for (unsigned seed = 0; seed < kRuns; ++seed) {
    RandomRun run(seed);
    const std::string id = run.pick(RandomRun::kIds);
    if (seed % 2 == 0) {
      run.add(id, run.fault()).obstacle =
          run.pick(std::vector{Obstacle::Resources, Obstacle::Stack, Obstacle::Wine});
    } else {
      run.add(id, run.fault());
      run.add(id, kRight).round = {1, "without X=1"};
      run.add(id, run.fault()).round = {2};
    }
    ASSERT_EQ(concluded(run.observations, {}, run.version()).verdict, Verdict::Unverified) << seed;
  }
}

TEST(JudgeProperty, AKnownDefectNeedsItsVersionItsCheckAndItsSignature) {
  for (unsigned seed = 0; seed < kRuns; ++seed) {
    RandomRun run(seed);
    const auto [defect, version, fixed_in] = run.pick(defect_samples());
    const auto verdict_with = [&](const Observations& more, const std::string& in_version,
                                  const Request& request = {}) {
      Observations all = run.observations;
      append(all, more);
      return concluded(all, request, in_version).verdict;
    };
    const Result alone = concluded({defect}, {}, version).checks.at(0);
    ASSERT_TRUE(alone.status == Status::Warn && !alone.known_defect.empty()) << defect.id;
    ASSERT_EQ(verdict_with({defect}, version), Verdict::Verified) << seed;
    ASSERT_EQ(verdict_with({defect}, version, {.verdict = {.strict = true}}), Verdict::Failed) << seed;
    ASSERT_EQ(verdict_with({defect}, fixed_in.empty() ? "0.0.0" : fixed_in), Verdict::Failed) << seed;
    ASSERT_EQ(verdict_with({{"ops/avx2/lerp", defect.outcome}}, version), Verdict::Failed) << seed;
    // It excuses no other fault of its check, and a dtype alone is no signature.
    ASSERT_EQ(verdict_with({defect, {defect.id, run.fault()}}, version), Verdict::Failed) << seed;
    Wrong larger = defect.is<Wrong>() ? *defect.as<Wrong>() : Wrong();
    const double size = 100 + static_cast<double>(run.below(1000));
    larger.values = {{1, 1, size}};
    larger.all_near_nan = larger.all_small = false;
    larger.gap = size;
    larger.actual = {size, size};
    ASSERT_EQ(verdict_with({{defect.id, larger}}, version), Verdict::Failed) << defect.id;
  }
}

TEST(JudgeProperty, NoCrashIsAKnownDefect) {
  for (unsigned seed = 0; seed < kRuns; ++seed) {
    RandomRun run(seed);
    const std::string id = replace_all(run.pick(run.pick(known_faults()).checks), "*", "default");
    const Result result = concluded({{id, run.death()}}, {}, run.version()).checks.at(0);
    ASSERT_TRUE(result.status == Status::Fail && result.known_defect.empty()) << seed;
  }
}

TEST(JudgeProperty, WhatWasAskedForByNameNeedsAnAnswer) {
  for (unsigned seed = 0; seed < kRuns; ++seed) {
    RandomRun run(seed);
    Request request;
    const Outcome no_answer = run.pick(std::vector<Outcome>{kSkipped, NotRun{NotRun::Why::Absent, "cuda"}});
    switch (run.below(4)) {
      case 0:
        run.add("build/expect/USE_XPU", run.pick(std::vector{kUnknown, no_answer})).is_named = true;
        break;
      case 1: request.selection.filters = {"build/load", "blas/nothing"}; break;
      case 2:
        request.selection.filters = {"build/load", "cuda/sum"};
        run.add("cuda/device", no_answer).stands_for = {"cuda/sum"};
        break;
      default: request.selection.named = {Suite::Build, Suite::Cuda}; run.add("cuda/device", no_answer);
    }
    ASSERT_EQ(concluded(run.observations, request, run.version()).verdict, Verdict::Unverified) << seed;
    run.add(run.pick(RandomRun::kIds), run.fault());
    ASSERT_EQ(concluded(run.observations, request, run.version()).verdict, Verdict::Failed) << seed;
  }
}

TEST(KnownFaults, AGroupNormOfZerosIsNotTheDefectOfItsMoments) {
  const Wrong zeros{
      .dtype = "bfloat16", .variant = "channels-last bfloat16", .gap = 0.5, .expected = {-3, 3}};
  EXPECT_EQ(find_known_fault({"ops/avx2/group_norm", zeros}, "1.13.0"), nullptr);
}

TEST(KnownFaults, EachDefectHasASampleAndTheManualListsThemAll) {
  std::set<const KnownFault*> sampled;
  for (const auto& sample : defect_samples())
    sampled.insert(find_known_fault(sample.observation, sample.version));
  Strings rows;
  for (const auto& known : known_faults()) {
    EXPECT_EQ(sampled.contains(&known), known.is_defect()) << known.description;
    rows.push_back(fmt::format("| `{}` | {} | {} | {} | {} |", join(known.checks, "`, `"), known.description,
                               known.first_version, known.fixed_in, known.reference));
  }
  Strings manual = split(read_file(VT_CASES "/../../docs/known-defects.md"), "\n");
  std::erase_if(manual, [](const std::string& line) { return !line.starts_with("| `"); });
  EXPECT_EQ(join(manual, "\n"), join(rows, "\n"));
}

}  // namespace
}  // namespace vt
