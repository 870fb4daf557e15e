#include "harness/worker/reference/compare.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdio>
#include <limits>

#include "harness/protocol/evidence_keys.h"
#include "harness/worker/recorder/findings.h"
#include "harness/worker/reference/elements.h"

namespace vt {
namespace {

constexpr Real kInfinite = std::numeric_limits<Real>::infinity();

Real larger_part(const Number& value) { return std::max(std::fabs(value.real()), std::fabs(value.imag())); }

// A result that overflows counts as the number after the largest, so that rounding either way
// at the edge of the range is an error of one unit.
[[gnu::always_inline]] inline Real distance(Real actual, Real expected, const FloatFormat& format) {
  if (actual == expected) return 0;
  if (std::isnan(actual) || std::isnan(expected)) {
    return std::isnan(actual) && std::isnan(expected) ? 0 : kInfinite;
  }
  if (std::isinf(expected)) return kInfinite;
  if (std::fabs(actual) <= format.largest && std::fabs(expected) <= format.largest) {
    return std::fabs(actual - expected);
  }
  const Real edge = format.largest + ulp_at(format.largest, format);
  return std::fabs(std::clamp(actual, -edge, edge) - std::clamp(expected, -edge, edge));
}

std::string number_text(const Number& value, DType dtype) {
  const int digits = size_of(real_part(dtype)) == 8 ? 19 : 10;
  std::string text = to_text(value.real(), digits);
  if (is_complex(dtype))
    text += (std::signbit(value.imag()) ? "" : "+") + to_text(value.imag(), digits) + 'i';
  return text;
}

std::string inputs_text(const std::vector<Array>& inputs, std::size_t index, DType dtype) {
  std::string text;
  for (const auto& input : inputs) {
    text += (text.empty() ? "of " : " and ") + number_text(input.values[index], dtype);
  }
  return text.empty() ? text : text + ": ";
}

// Whether a NaN input could share an AVX-512 vector of floats with this element.
bool is_near_nan(const std::vector<Array>& inputs, std::int64_t index) {
  constexpr std::int64_t kLanes = 16;
  for (const auto& input : inputs) {
    for (auto i = std::max<std::int64_t>(index - kLanes + 1, 0); i < std::min(index + kLanes, input.size());
         ++i) {
      if (std::isnan(input.real(i))) return true;
    }
  }
  return false;
}

std::string heading(const std::string& what) {
  return libtorch::last_call() + (what.empty() ? "" : ", " + what) + ": ";
}

}  // namespace

std::string to_text(Real value, int digits) {
  std::array<char, 48> text{};
  std::snprintf(text.data(), text.size(), "%.*Lg", digits, static_cast<long double>(value));
  return text.data();
}

void expect_that(bool condition, const std::string& otherwise, Place place) {
  if (!condition) fail(otherwise, {}, place);
}

void expect_dtype_and_shape(const Tensor& actual, DType dtype, const Ints& shape, const std::string& what,
                            Place place) {
  if (actual.dtype() == dtype && actual.shape() == shape) return;
  if (recorder::is_on()) recorder::note_wrong_form(actual, dtype, shape);
  fail(heading(what) + "expected " + name_of(dtype) + to_text(shape) + ", got " + name_of(actual.dtype()) +
           to_text(actual.shape()),
       {}, place);
}

void expect_close(const Tensor& actual, DType dtype, const Array& expected, const Tolerance& tolerance,
                  const std::string& what, const std::vector<Array>& inputs, Place place) {
  expect_dtype_and_shape(actual, dtype, expected.shape, what, place);
  const FloatFormat& format = format_of(dtype);
  const bool integer = is_integer(dtype);
  // Where the reference is no wider than the result, its own rounding is as large.
  const bool narrow_reference = format.epsilon == std::numeric_limits<Real>::epsilon();
  const Real limit = tolerance.ulps * (narrow_reference && !integer ? 2 : 1);

  const auto unit_at = [&](std::int64_t i) -> Real {
    const Real floor = tolerance.floors != nullptr ? tolerance.floors->real(i) : tolerance.floor;
    const Real magnitude = std::max(larger_part(expected[i]), floor);
    return integer || std::isnan(magnitude) ? 1 : ulp_at(magnitude, format);
  };

  constexpr int kShown = 3;
  std::int64_t wrong = 0;
  std::string examples;
  Details details;
  Real largest_error = 0;
  bool all_near_nan = true;
  const auto note_mismatch = [&](std::int64_t i, const Number& have, Real ulps, bool has_wrong_sign) {
    all_near_nan = all_near_nan && is_near_nan(inputs, i);
    if (++wrong > kShown) return;
    if (recorder::is_on()) {
      recorder::note_wrong_element(actual, {.position = i,
                                            .expected = expected[i],
                                            .actual = have,
                                            .allowed_error = limit * unit_at(i),
                                            .has_wrong_sign = has_wrong_sign,
                                            .is_elementwise = !inputs.empty()});
    }
    details[evidence_keys::kWrongValues] +=
        as_evidence({inputs.empty() ? 0 : static_cast<double>(inputs[0].real(i)),
                     static_cast<double>(expected.real(i)), static_cast<double>(have.real())});
    examples += "\n[" + std::to_string(i) + "] " + inputs_text(inputs, i, dtype) + "expected " +
                number_text(expected[i], dtype) + ", got " + number_text(have, dtype);
    if (!integer && ulps != kInfinite) examples += " (" + to_text(ulps, 3) + " ULP)";
  };
  read_each(actual, [&](std::int64_t i, Real real, Real imaginary) {
    const Number& want = expected[i];
    if (tolerance.signed_zero && real == 0 && want.real() == 0 &&
        std::signbit(real) != std::signbit(want.real()))
      return note_mismatch(i, {real, imaginary}, kInfinite, /*has_wrong_sign=*/true);
    const Real error =
        std::max(distance(real, want.real(), format), distance(imaginary, want.imag(), format));
    if (error == 0) return;
    const Real unit = error == kInfinite ? 1 : unit_at(i);
    if (error <= limit * unit) return;
    largest_error = std::max(largest_error, error);
    note_mismatch(i, {real, imaginary}, error / unit, /*has_wrong_sign=*/false);
  });
  if (wrong == 0) return;
  const bool all_small = tolerance.signed_zero && limit > 0 && largest_error <= limit * format.epsilon;
  if (all_small) details[evidence_keys::kAllSmall];
  if (all_near_nan) details[evidence_keys::kAllNearNan];
  details[evidence_keys::kOperator] = libtorch::last_operator();
  fail(heading(what) + std::to_string(wrong) + " of " + std::to_string(expected.size()) + " wrong" +
           (limit > 0 && !integer ? " by more than " + to_text(limit, 3) + " ULP" : "") +
           (all_small ? ", but none by that many ULP of 1" : "") +
           (all_near_nan ? ", each within 15 places of a NaN input" : "") + examples,
       details, place);
}

void expect_exact(const Tensor& actual, DType dtype, const Array& expected, const std::string& what,
                  Place place) {
  expect_close(actual, dtype, expected, {}, what, {}, place);
}

}  // namespace vt
