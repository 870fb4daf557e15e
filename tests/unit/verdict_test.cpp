#include "harness/model/verdict.h"

#include "tests/unit/support.h"

namespace vt {
namespace {

Report concluded(Results results, const Request& request = {}, const std::string& version = "2.13.0") {
  Report report;
  report.torch.version = version;
  report.checks = std::move(results);
  conclude(report, request);
  return report;
}

TEST(Verdict, NeedsACheckThatRanAndNoneMissing) {
  EXPECT_EQ(concluded({{"blas/a"}, {"blas/b", Status::Skip}, {"blas/c", Status::Warn}}).verdict,
            Verdict::Verified);
  EXPECT_EQ(concluded({}).verdict, Verdict::Unverified);
  EXPECT_EQ(concluded({{"blas/b", Status::Skip}}).verdict, Verdict::Unverified);
  EXPECT_EQ(concluded({{"blas/a"}, {"blas/b", Status::Blocked}}).verdict, Verdict::Unverified);
  EXPECT_EQ(concluded({{.id = "build/expect/X", .incidental = true}}).verdict, Verdict::Unverified);
}

TEST(Verdict, AWaivedFailureHidesNoOther) {
  const Results results{{"blas/gemm", Status::Fail},
                        {.id = "tensor/conv", .status = Status::Fail, .relies_on = {"blas/*"}}};
  EXPECT_EQ(result_named(concluded(results).checks, "tensor/conv").status, Status::Blocked);
  EXPECT_EQ(concluded(results, {.verdict = {.waivers = {"blas/gemm"}}}).verdict, Verdict::Failed);
}

TEST(Verdict, ChecksThatRelyOnEachOtherLeaveAFailure) {
  const Result one{.id = "blas/a", .status = Status::Fail, .relies_on = {"blas/*"}};
  Result other = one;
  other.id = "blas/b";
  EXPECT_EQ(count(concluded({one, other}).checks, Status::Fail), 1);
}

TEST(Verdict, AWrongNumberHidesNoCrash) {
  Results results{{"blas/gemm", Status::Fail},
                  {.id = "blas/eig", .status = Status::Fail, .relies_on = {"blas/gemm"}}};
  results[1].evidence.ending = Ending::Hung;
  EXPECT_EQ(count(concluded(results).checks, Status::Fail), 2);
  results[0].evidence.ending = Ending::Hung;
  EXPECT_EQ(count(concluded(results).checks, Status::Fail), 1);
}

Status status_given(const std::string& id, const Evidence& evidence, const std::string& version) {
  return concluded({{.id = id, .status = Status::Fail, .evidence = evidence}}, {}, version).checks[0].status;
}

TEST(Verdict, AnOperatorsKnownBugCoversOnlyItsDTypes) {
  EXPECT_EQ(status_given("ops/avx512/avg_pool2d", {.failed_dtypes = {"quantised"}}, "1.13.1"), Status::Warn);
  EXPECT_EQ(status_given("ops/avx512/avg_pool2d", {.failed_dtypes = {"float32"}}, "1.13.1"), Status::Fail);
  EXPECT_EQ(status_given("ops/avx2/group_norm", {.failed_dtypes = {"bfloat16"}}, "1.13.1"), Status::Warn);
  EXPECT_EQ(status_given("ops/avx2/group_norm", {.failed_dtypes = {"bfloat16", "float32"}}, "1.13.1"),
            Status::Fail);
  EXPECT_EQ(status_given("ops/avx2/group_norm", {.ending = Ending::Hung}, "1.13.1"), Status::Fail);
}

TEST(Verdict, AnIllegalInstructionIsAKnownBugOnlyInItsFunction) {
  const char* check = "ops/default/quantized.linear_dynamic";
  EXPECT_EQ(status_given(check, {.illegal_in = "fbgemm::FindMinMax"}, "2.13.0"), Status::Warn);
  EXPECT_EQ(status_given(check, {.illegal_in = "at::native::add"}, "2.13.0"), Status::Fail);
}

TEST(Verdict, SvesTanhIsAKnownBugOnlyWhileAllItsErrorsAreSmall) {
  Evidence evidence{.wrong_values = {{.input = -0.0, .expected = -0.0, .actual = 0}}, .all_small = true};
  EXPECT_EQ(status_given("vec/sve/tanh/float32", evidence, "2.10.0"), Status::Warn);
  evidence.all_small = false;
  EXPECT_EQ(status_given("vec/sve/tanh/float32", evidence, "2.10.0"), Status::Fail);
}

TEST(Verdict, Avx512sNanBugsAreKnownOnlyNearNanAndBefore21) {
  const auto near_nan = [](const char* name) {
    return Evidence{.operator_name = name, .all_near_nan = true};
  };
  EXPECT_EQ(status_given("vec/avx512/compare/bfloat16", near_nan("ne.Tensor_out"), "1.13.0"), Status::Warn);
  EXPECT_EQ(status_given("vec/avx512/compare/bfloat16", near_nan("eq.Tensor_out"), "1.13.0"), Status::Fail);
  EXPECT_EQ(status_given("vec/avx512/maximum/bfloat16", near_nan("maximum"), "1.13.0"), Status::Warn);
  EXPECT_EQ(status_given("vec/avx512/maximum/bfloat16", near_nan("maximum"), "2.1.0"), Status::Fail);
  EXPECT_EQ(status_given("vec/avx512/maximum/bfloat16", {.operator_name = "maximum"}, "1.13.0"),
            Status::Fail);
  EXPECT_EQ(status_given("vec/avx2/maximum/bfloat16", near_nan("maximum"), "1.13.0"), Status::Fail);
}

TEST(Verdict, AKnownBugHasItsVersionsAndItsSymptom) {
  const auto dot_of = [](double actual) {
    return Evidence{.wrong_values = {{.expected = 1000, .actual = actual}}};
  };
  EXPECT_EQ(status_given("blas/dot/bfloat16", dot_of(256), "1.13.1"), Status::Warn);
  EXPECT_EQ(status_given("blas/dot/bfloat16", dot_of(256), "2.13.0"), Status::Fail);
  EXPECT_EQ(status_given("blas/dot/bfloat16", dot_of(0), "1.13.1"), Status::Fail);
}

}  // namespace
}  // namespace vt
