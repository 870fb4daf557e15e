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

TEST(Verdict, SvesTanhIsExcusedOnlyWhileAllItsErrorsAreSmall) {
  const auto verdict = [](const std::string& extent) {
    const std::string message =
        "177 of 1787 wrong by more than 4 ULP" + extent + "\n[2] of -0: expected -0, got 0";
    return concluded({{"vec/sve/tanh/float32", Status::Fail, message}}, {}, "2.10.0").verdict;
  };
  EXPECT_EQ(verdict(", but none by that many ULP of 1"), Verdict::Verified);
  EXPECT_EQ(verdict(""), Verdict::Failed);
}

TEST(Verdict, Avx512sNanBugsAreExcusedOnlyNearNanAndBefore21) {
  const auto status = [](const std::string& id, const std::string& message, const char* version) {
    return concluded({{id, Status::Fail, message}}, {}, version).checks[0].status;
  };
  const std::string near =
      "(bfloat16[1556], bfloat16[1556]): 41 of 1556 wrong, each within 15 places of a NaN input\n[0]";
  EXPECT_EQ(status("vec/avx512/compare/bfloat16", "ne.Tensor_out" + near, "1.13.0"), Status::Warn);
  EXPECT_EQ(status("vec/avx512/maximum/bfloat16", "maximum" + near, "1.13.0"), Status::Warn);
  EXPECT_EQ(status("vec/avx512/compare/bfloat16", "eq.Tensor_out" + near, "1.13.0"), Status::Fail);
  EXPECT_EQ(status("vec/avx2/maximum/bfloat16", "maximum" + near, "1.13.0"), Status::Fail);
  EXPECT_EQ(status("vec/avx512/maximum/bfloat16", "maximum" + near, "2.1.0"), Status::Fail);
  EXPECT_EQ(status("vec/avx512/maximum/bfloat16", "maximum(): 9 of 1556 wrong\n[900]", "1.13.0"),
            Status::Fail);
}

TEST(Verdict, AKnownBugIsExcusedOnlyInItsVersionsAndWithItsSymptom) {
  const Result bug{"blas/dot/bfloat16", Status::Fail, "[0] expected 1000, got 256 (186 ULP)"};
  EXPECT_EQ(concluded({bug}, {}, "1.13.1").checks[0].status, Status::Warn);
  EXPECT_EQ(concluded({bug}, {}, "2.13.0").verdict, Verdict::Failed);
  EXPECT_EQ(concluded({{bug.id, Status::Fail, "[0] expected 1000, got 0"}}, {}, "1.13.1").verdict,
            Verdict::Failed);
}

}  // namespace
}  // namespace vt
