// Element-wise maths of one argument.
//
// A limit is what the loosest healthy implementation documents, in units in the last
// place (ULP): 0 where IEEE 754 fixes the result, 2 for SLEEF's and MKL's 1 ULP functions (a ULP is
// twice as large just above a power of two as just below), 4 for SLEEF's 3.5 ULP ones and for
// glibc's, and the sum of the steps for a formula.

#include "harness/worker/reference/circular.h"
#include "suites/worker/vec/lanes.h"

namespace vt {
namespace {

struct Unary {
  const char* name;
  Real (*reference)(Real);
  Real ulps;
  Domain domain{};
  Real floor = 0;           // for a formula that cancels: the size of its terms
  bool signed_zero = true;  // off where neither C nor PyTorch fixes the sign
};

Real logistic(Real x) { return 1 / (1 + std::exp(-x)); }
Real soft_plus(Real x) { return std::log1p(std::exp(x)); }
Real bounded(Real x, Real low, Real high) { return x < low ? low : x > high ? high : x; }

// Newton's method on erf.
Real inverse_erf(Real y) {
  if (!(std::fabs(y) < 1)) return std::fabs(y) == 1 ? y * kInfinity : kNaN;
  const Real tail = 1 - std::fabs(y);
  Real x = std::sqrt(-std::log1p(-y * y)) * 0.9;
  for (int step = 0; step < 6; ++step) {
    const Real miss = tail < 0.5 ? tail - std::erfc(x) : std::erf(x) - std::fabs(y);
    const Real newton = miss / (2 * std::numbers::inv_sqrtpi_v<Real> * std::exp(-x * x));
    x -= newton / (1 + x * newton);
    if (std::fabs(newton) <= 1e-8 * x) break;  // Halley's step has tripled those digits
  }
  return std::copysign(x, y);
}

// SLEEF documents sinh and cosh up to 88.5 (float) and 709 (double), short of their overflow.
constexpr Domain kHyperbolic{.largest = 88};
// An activation is a formula in x, which gives NaN for infinite x and overflows before x does.
constexpr Domain kActivation{.largest = 80, .infinities = false};
constexpr Domain kUnit{-1, 1};
constexpr Domain kPositive{0, 100};

#define VT_OF_X(formula) [](Real x) -> Real { return formula; }
const std::vector<Unary> kUnary{
    {"abs", VT_OF_X(std::fabs(x)), 0},
    {"neg", VT_OF_X(-x), 0},
    {"ceil", VT_OF_X(std::ceil(x)), 0},
    {"floor", VT_OF_X(std::floor(x)), 0},
    {"trunc", VT_OF_X(std::trunc(x)), 0},
    {"round", VT_OF_X(std::rint(x)), 0},
    {.name = "frac", .reference = VT_OF_X(x - std::trunc(x)), .ulps = 0, .signed_zero = false},
    {.name = "sign", .reference = VT_OF_X((x > 0) - (x < 0)), .ulps = 0, .signed_zero = false},
    {.name = "relu", .reference = VT_OF_X(x < 0 ? 0 : x), .ulps = 0, .signed_zero = false},
    {"hardtanh", VT_OF_X(bounded(x, -1, 1)), 0},
    {"square", VT_OF_X(x* x), 0.5},
    {"reciprocal", VT_OF_X(1 / x), 0.501},          // 0.5, and the reference's own rounding
    {"sqrt", VT_OF_X(std::sqrt(x)), 1, kPositive},  // MKL's is not correctly rounded
    {"rsqrt", VT_OF_X(1 / std::sqrt(x)), 2, kPositive},
    {"exp", VT_OF_X(std::exp(x)), 2, {-90, 90}},
    {"exp2", VT_OF_X(std::exp2(x)), 2, {-130, 130}},
    {"expm1", VT_OF_X(std::expm1(x)), 2},
    {"log", VT_OF_X(std::log(x)), 2, kPositive},
    {"log2", VT_OF_X(std::log2(x)), 2, kPositive},
    {"log10", VT_OF_X(std::log10(x)), 4, kPositive},
    // SLEEF documents log1p up to 1e38 (float) and 1e307 (double).
    {"log1p", VT_OF_X(std::log1p(x)), 2, {-1, 10, 1e37}},
    {"sin", sine, 4, {-200, 200}},
    {"cos", cosine, 4, {-200, 200}},
    {"tan", tangent, 4, {-200, 200}},
    {"asin", VT_OF_X(std::asin(x)), 2, kUnit},
    {"acos", VT_OF_X(std::acos(x)), 2, kUnit},
    {"atan", VT_OF_X(std::atan(x)), 2},
    {"sinh", VT_OF_X(std::sinh(x)), 4, kHyperbolic},
    {"cosh", VT_OF_X(std::cosh(x)), 4, kHyperbolic},
    {"tanh", VT_OF_X(std::tanh(x)), 4},
    // SLEEF documents these two up to the square root of the largest number.
    {"asinh", VT_OF_X(std::asinh(x)), 4, {-10, 10, 1e19}},
    {"acosh", VT_OF_X(std::acosh(x)), 4, {1, 10, 1e19}},
    {"atanh", VT_OF_X(std::atanh(x)), 4, kUnit},
    // The float32 kernel is Abramowitz and Stegun's 7.1.26, whose error of 1.5e-7 is absolute.
    {.name = "erf",
     .reference = VT_OF_X(std::erf(x)),
     .ulps = 8,
     .domain = {-4, 4},
     .floor = 1,
     .signed_zero = false},
    {"erfc", VT_OF_X(std::erfc(x)), 8, {-4, 9}},   // glibc documents 5
    {"erfinv", inverse_erf, 8, {-0.9, 0.9, 0.9}},  // beyond, Newton's steps on erf lose digits
    // Absolute near its roots; SLEEF documents it up to 4e36.
    {.name = "lgamma",
     .reference = VT_OF_X(std::lgamma(x)),
     .ulps = 8,
     .domain = {0, 50, 1e36},
     .floor = 4,
     .signed_zero = false},
    // 1 / (1 + exp(-x)) is zero once exp overflows, where the true value is subnormal.
    {"sigmoid", logistic, 4, {-20, 20, 80}},
    {.name = "logit",
     .reference = VT_OF_X(std::log(x / (1 - x))),
     .ulps = 4,
     .domain = {0, 1},
     .floor = 1,
     .signed_zero = false},
    {.name = "sinc",
     .reference =
         VT_OF_X(x == 0 ? 1 : std::sin(x * std::numbers::pi_v<Real>) / (x * std::numbers::pi_v<Real>)),
     .ulps = 4,
     .domain = kActivation,
     .floor = 1,
     .signed_zero = false},
    {"silu", VT_OF_X(x* logistic(x)), 6, kActivation},
    {"mish", VT_OF_X(x* std::tanh(soft_plus(x))), 8, kActivation},
    {"softplus", VT_OF_X(x > 20 ? x : soft_plus(x)), 4, kActivation},
    {"log_sigmoid", VT_OF_X(-soft_plus(-x)), 6, kActivation},
    // x (1 + erf) / 2 cancels for negative x, and carries erf's absolute error times x.
    {.name = "gelu",
     .reference = VT_OF_X(x * std::erfc(-x / std::sqrt(Real{2})) / 2),
     .ulps = 8,
     .domain = kActivation,
     .floor = 4,
     .signed_zero = false},
    {.name = "elu",
     .reference = VT_OF_X(x > 0 ? x : std::expm1(x)),
     .ulps = 2,
     .domain = kActivation,
     .floor = 1,
     .signed_zero = false},
    {.name = "hardsigmoid",
     .reference = VT_OF_X(bounded(x + 3, 0, 6) / 6),
     .ulps = 2,
     .floor = 1,
     .signed_zero = false},
    {.name = "hardswish",
     .reference = VT_OF_X(x * bounded(x + 3, 0, 6) / 6),
     .ulps = 4,
     .domain = kActivation,
     .floor = 1,
     .signed_zero = false},
};
#undef VT_OF_X

void check_unary(const Unary& row, DType dtype) {
  const Array input = lane_inputs(dtype, row.domain);
  // The special values repeat in each lane, and their references are the slowest.
  const auto period = static_cast<int64_t>(special_values(dtype, row.domain).size());
  Array expected(input.shape);
  for (int64_t i = 0; i < input.size(); ++i) {
    const bool repeated = i >= period && i < input.size() - kVectorLength;
    expected[i] = repeated ? expected[i - period] : row.reference(input.real(i));
  }
  // Computed in float32 and rounded, a 16-bit result is within 1 ULP; old versions round twice.
  const Real ulps = is_reduced(dtype) ? std::min(row.ulps, Real{2}) : row.ulps;
  expect_in_every_layout(
      operator_named(row.name), dtype, {input},
      {dtype, expected, {.ulps = ulps, .floor = row.floor, .signed_zero = row.signed_zero}});
}

VT_CHECK_TABLE {
  for (const auto& row : kUnary) {
    for (const DType dtype : kFloatTypes) {
      add_check(vec_check(row.name, dtype), [&row, dtype] { check_unary(row, dtype); });
    }
  }
}

}  // namespace
}  // namespace vt
