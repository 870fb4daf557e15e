#include "harness/model/older_cpu.h"

#include "harness/model/plan.h"
#include "tests/unit/support.h"

namespace vt {
namespace {

using testing::Contains;
using testing::Key;
using testing::Not;
using testing::Pair;

Host server(const std::string& cpu, double free_gigabytes = 64) {
  return {.os = Os::Linux,
          .arch = Arch::X86_64,
          .cpu = cpu,
          .isa = {"avx", "avx2", "fma3", "f16c", "avx512f", "avx512vl", "avx512bw", "avx512dq"},
          .free_gigabytes = free_gigabytes,
          .can_trap_cpuid = true};
}

Plan plan_on_server(const std::vector<CheckSpec>& catalogue, int jobs, double free_gigabytes = 64) {
  const ForcedLevels levels{
      {Level::Default, Level::Default}, {Level::Avx2, Level::Avx2}, {Level::Avx512, Level::Avx2}};
  return make_plan({server("", free_gigabytes), {}, catalogue, levels, Level::None, jobs},
                   {.suites = {Suite::Vec, Suite::Ops, Suite::Deep}});
}

std::vector<Strings> ids_by_job(const Plan& plan) {
  std::vector<Strings> all;
  for (const auto& job : plan.jobs) {
    if (!job.checks.empty()) all.emplace_back();
    for (const auto& check : job.checks) all.back().push_back(check.id);
  }
  return all;
}

TEST(OlderCpu, OnlyALevelBelowTheBestLimitsTheBackends) {
  EXPECT_THAT(variables_for(Level::Avx2, kHaswell), ElementsAre(Pair("ATEN_CPU_CAPABILITY", "avx2")));
  EXPECT_THAT(variables_for(Level::Default, kHaswell), Contains(Pair("ONEDNN_MAX_CPU_ISA", "SSE41")));
  EXPECT_THAT(variables_for(Level::Avx2, server("Intel Xeon")),
              Contains(Pair("OPENBLAS_CORETYPE", "Haswell")));
  EXPECT_THAT(variables_for(Level::Avx2, server("AMD EPYC")), Not(Contains(Key("OPENBLAS_CORETYPE"))));
}

TEST(OlderCpu, AnAvoidableFaultIsAWarningOnlyWhereNobodyNamedTheCpuAndNothingDied) {
  const Request strict{.verdict = {.strict = true}};
  Observation thrown{.id = "ops/default/pixel_shuffle",
                     .outcome = Threw{.error = "Your CPU does not support FBGEMM."},
                     .level = Level::Default};
  EXPECT_EQ(concluded({thrown}).verdict, Verdict::Failed);
  thrown.is_on_older_cpu = true;
  EXPECT_EQ(concluded({thrown}, strict).checks[0].status, Status::Warn);
  thrown.outcome = Threw{.error = "another error"};
  EXPECT_EQ(concluded({thrown}).verdict, Verdict::Failed);
  thrown.id = "ops/default/quantized.linear_dynamic";
  thrown.outcome = Died{.ending = Ending::IllegalInstruction, .function = "fbgemm::FindMinMax"};
  EXPECT_EQ(concluded({thrown}).verdict, Verdict::Failed);
}

TEST(OlderCpu, OperatorsRunAtALevelForWhichOnlyTheBackendsHaveKernels) {
  EXPECT_THAT(ids_by_job(plan_on_server({{"vec/exp"}, {"ops/mm"}}, 2)).back(), ElementsAre("ops/avx512/mm"));
}

TEST(Workers, EachOperatorRunsOnceAtEachLevelOnAsManyCoresAsMemoryAllows) {
  std::vector<CheckSpec> catalogue(500);
  for (std::size_t i = 0; i < catalogue.size(); ++i) catalogue[i].id = "ops/" + std::to_string(i);
  for (const auto& [jobs, gigabytes, workers] :
       {std::tuple{2, 64, 3}, {12, 64, 12}, {12, 3, 6}, {256, 512, 24}}) {
    const auto by_job = ids_by_job(plan_on_server(catalogue, jobs, gigabytes));
    std::multiset<std::string> ids;
    for (const auto& some : by_job) ids.insert(some.begin(), some.end());
    EXPECT_EQ(by_job.size(), workers);
    EXPECT_TRUE(ids.size() == 1500 && std::adjacent_find(ids.begin(), ids.end()) == ids.end());
  }
}

TEST(Workers, AFirstCallHasItsOwnAndWhatDoesNotFitIsSkippedAloud) {
  const Plan plan = plan_on_server({{"deep/sum/huge", {"best-level", "gigabytes-3"}},
                                    {"deep/mm/huge", {"best-level", "gigabytes-9"}},
                                    {"deep/exp/first-call", {"best-level", "fresh-process"}}},
                                   2, 8);
  EXPECT_THAT(ids_by_job(plan),
              ElementsAre(ElementsAre("deep/avx512/sum/huge"), ElementsAre("deep/avx512/exp/first-call")));
  EXPECT_THAT(result_named(judged(plan.settled), "deep/avx512/mm/huge").message, HasSubstr("needs 9 GB"));
}

}  // namespace
}  // namespace vt
