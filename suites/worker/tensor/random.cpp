// Seeded random numbers. The seeds are fixed, so that a statistical test can never fail by chance.

#include "suites/worker/suite.h"

namespace vt {
namespace {

// PyTorch's CPU generator is MT19937, whose first outputs for its default seed 5489 are published.
// A float takes the low 24 bits of one.
VT_CHECK(.id = "tensor/random/sequence") {
  const Array published({4}, {3499211612, 581869302, 3890346734, 3586334585});
  const Array expected =
      transformed(published, [](Number bits) { return std::fmod(bits.real(), 0x1p24) / 0x1p24; });
  for (int repeat = 0; repeat < 2; ++repeat) {
    libtorch::seed(5489);
    expect_exact(op("rand", Ints{4}), Float32, expected, "after seeding");
  }
}

void expect_moments(const Tensor& sample, Real mean, Real variance) {
  const Array values = to_array(sample);
  const auto count = static_cast<Real>(values.size());
  Real sum = 0;
  Real squares = 0;
  for (const auto& value : values.values) {
    sum += value.real() - mean;
    squares += std::norm(value - mean);
  }
  // Five standard errors; that of a variance is at most sqrt(2 / n) of it for these distributions.
  expect_that(std::fabs(sum / count) < 5 * std::sqrt(variance / count) &&
                  std::fabs(squares / count / variance - 1) < 5 * std::sqrt(2 / count),
              libtorch::last_call() + ": mean " + to_text(mean + sum / count, 4) + " and variance " +
                  to_text(squares / count, 4) + ", expected " + to_text(mean, 4) + " and " +
                  to_text(variance, 4));
}

VT_CHECK(.id = "tensor/random/distributions") {
  const Ints shape{8191};
  libtorch::seed(1);
  expect_moments(op("rand", shape, named("dtype", Float64)), 0.5, Real{1} / 12);
  expect_moments(op("randn", shape), 0, 1);
  expect_moments(op("randn", shape, named("dtype", Float64)), 0, 1);
  expect_moments(op("randint", 10, shape), 4.5, 8.25);
  expect_moments(op("bernoulli_.float", poisoned(shape, Float32), 0.25), 0.25, 0.1875);
  expect_exact(op("sort", op("randperm", 100)), Int64, counting({100}), "of randperm");
}

}  // namespace
}  // namespace vt
