#include "harness/worker/recorder/findings.h"

#include <algorithm>
#include <cmath>
#include <optional>

#include "harness/worker/recorder/variables.h"

namespace vt::recorder {
namespace {

// The nearest double on the side of `towards`, so that the doubles within a bound stay the same.
Real rounded_towards(Real bound, double towards) {
  const auto nearest = static_cast<double>(bound);
  return (towards > 0 ? nearest < bound : nearest > bound) ? std::nextafter(nearest, towards) : nearest;
}

// As in expect_close, a result that overflows counts as the number after the largest.
std::pair<Real, Real> bounds_of(Real expected, Real error, DType dtype) {
  if (is_integer(dtype)) return {std::ceil(expected - error) + 0, std::floor(expected + error) + 0};
  if (!std::isfinite(expected)) return {expected, expected};
  const FloatFormat& format = format_of(dtype);
  const Real edge = format.largest + ulp_at(format.largest, format);
  const Real middle = std::clamp(expected, -edge, edge);
  return {middle - error <= -edge ? -INFINITY : rounded_towards(middle - error, INFINITY),
          middle + error >= edge ? INFINITY : rounded_towards(middle + error, -INFINITY)};
}

Array transformed_by(const Array& array, Transform transform) {
  if (array.shape.size() != (transform == Transform::Diagonal ? 1 : 2)) return {};
  switch (transform) {
    case Transform::Transpose: return transpose(array);
    case Transform::Adjoint: return adjoint(array);
    case Transform::Diagonal: return diagonal(array);
    case Transform::UpperTriangle: return upper_triangle(array);
    default: return array;
  }
}

bool is_same(const Array& left, const Array& right) {
  const auto same = [](Real a, Real b) { return a == b || (std::isnan(a) && std::isnan(b)); };
  return left.shape == right.shape &&
         std::equal(left.values.begin(), left.values.end(), right.values.begin(),
                    [&](Number a, Number b) { return same(a.real(), b.real()) && same(a.imag(), b.imag()); });
}

struct Source {
  std::string number;
  Transform transform;
};

// Checks copy results into arrays, so a factor is traced back to its tensor by value.
std::optional<Source> find_source(const Array& factor, bool among_inputs) {
  for (std::size_t number = variables().size(); number-- > 0;) {
    const Variable& variable = variables()[number];
    if (variable.is_input != among_inputs || !variable.tensor.is_readable()) continue;
    const Array values = to_array(variable.tensor);
    for (const Transform transform : {Transform::Itself, Transform::Transpose, Transform::Adjoint,
                                      Transform::Diagonal, Transform::UpperTriangle}) {
      if (is_same(transformed_by(values, transform), factor)) return {{std::to_string(number), transform}};
    }
  }
  return std::nullopt;
}

// Results under test stand on the left, so on the right an input is the likelier source.
Source source_of(const Array& factor, bool is_left) {
  if (is_left || !is_same(factor, identity(factor.shape.at(0)))) {
    for (const bool among_inputs : {!is_left, is_left}) {
      if (const auto source = find_source(factor, among_inputs)) return *source;
    }
  }
  const bool is_real =
      std::all_of(factor.values.begin(), factor.values.end(), [](Number value) { return value.imag() == 0; });
  const DType dtype = is_real ? DType::Float64 : DType::Complex128;
  return {number_of(to_tensor(rounded(factor, dtype), dtype)), Transform::Itself};
}

Array product_of(Factors factors) {
  Array result = *factors.begin();
  std::for_each(factors.begin() + 1, factors.end(),
                [&](const Array& next) { result = product(result, next); });
  return result;
}

}  // namespace

void note_wrong_element(const Tensor& tensor, const WrongElement& element) {
  const DType part = real_part(tensor.dtype());
  const DType wide = is_integer(part) ? DType::Int64 : DType::Float64;
  const auto note_part = [&](std::int64_t index, Real expected, Real actual) {
    const auto [low, high] = bounds_of(expected, element.allowed_error, part);
    write(Event(recording::kWrongValue)
              .add("tensor", number_of(tensor))
              .add("dtype", name_of(tensor.dtype()))
              .add("index", std::to_string(index))
              .add("low", literal(element.has_wrong_sign ? expected : low, wide))
              .add("high", literal(element.has_wrong_sign ? expected : high, wide))
              .add("actual", literal(actual, part))
              .add("has_wrong_sign", element.has_wrong_sign ? "1" : "")
              .add("is_elementwise", element.is_elementwise ? "1" : ""));
  };
  if (!is_complex(tensor.dtype()))
    return note_part(element.position, element.expected.real(), element.actual.real());
  note_part(2 * element.position, element.expected.real(), element.actual.real());
  if (!element.has_wrong_sign)
    note_part(2 * element.position + 1, element.expected.imag(), element.actual.imag());
}

void note_disagreement(const Tensor& first, const Tensor& second, std::size_t index, double allowed) {
  write(Event(recording::kDisagreement)
            .add("tensor", number_of(first))
            .add("other", number_of(second))
            .add("dtype", name_of(first.dtype()))
            .add("index", std::to_string(index))
            .add("limit", literal(allowed, DType::Float32)));
}

void note_wrong_form(const Tensor& tensor, DType dtype, const Ints& shape) {
  write(Event(recording::kWrongForm)
            .add("tensor", number_of(tensor))
            .add("dtype", name_of(dtype))
            .add("shape", texts_of(shape)));
}

void note_wrong_product(Factors left, Factors right, Real allowed) {
  std::vector<Event> factors;
  for (const bool is_left : {true, false}) {
    for (const Array& factor : is_left ? left : right) {
      const Source source = source_of(factor, is_left);
      factors.push_back(Event(recording::kFactor)
                            .add("is_left", is_left ? "1" : "")
                            .add("tensor", source.number)
                            .add("transform", recording::text_of(source.transform)));
    }
  }
  // A reproducer's own products round too, so its limit lies between what is allowed and what was
  // seen. Where a result is NaN, any finite limit shows it.
  const Real seen = frobenius_norm(sum_of(1, product_of(left), -1, product_of(right)));
  const Real limit = std::isfinite(seen) ? std::sqrt(std::min(allowed, seen / 2) * seen) : 1;
  write(Event(recording::kWrongProduct)
            .add("limit", literal(limit, DType::Float32))
            .add("actual", literal(seen, DType::Float32)));
  for (const auto& factor : factors) write(factor);
}

}  // namespace vt::recorder
