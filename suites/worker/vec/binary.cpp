// Element-wise maths and comparisons of two floating-point arguments. unary.cpp explains the limits.

#include "suites/worker/vec/lanes.h"

namespace vt {
namespace {

struct Binary {
  const char* name;
  const char* overload;
  Real (*reference)(Real, Real);
  Real ulps;
  Domain left{};
  Domain right{};
  Real floor = 0;
  bool signed_zero = true;
};

Real with_divisor_sign(Real x, Real y) {
  const Real rest = std::fmod(x, y);
  return rest != 0 && (rest < 0) != (y < 0) ? rest + y : rest;
}

Real log_add_exp(Real x, Real y) {
  if (std::isinf(x) && x == y) return x;
  return std::fmax(x, y) + std::log1p(std::exp(-std::fabs(x - y)));
}

// Correctly rounded, with room for the rounding of the reference itself.
constexpr Real kRounded = 0.501;

#define VT_OF_XY(formula) [](Real x, Real y) -> Real { return formula; }
const std::vector<Binary> kBinary{
    {"add", ".Tensor", VT_OF_XY(x + y), kRounded},
    {"sub", ".Tensor", VT_OF_XY(x - y), kRounded},
    {"mul", ".Tensor", VT_OF_XY(x* y), kRounded},
    {"div", ".Tensor", VT_OF_XY(x / y), kRounded},
    {"copysign", ".Tensor", VT_OF_XY(std::copysign(x, y)), 0},
    {.name = "maximum",
     .overload = "",
     .reference = VT_OF_XY(std::isnan(x) || x > y ? x : y),
     .ulps = 0,
     .signed_zero = false},
    {.name = "minimum",
     .overload = "",
     .reference = VT_OF_XY(std::isnan(x) || x < y ? x : y),
     .ulps = 0,
     .signed_zero = false},
    {.name = "fmax", .overload = "", .reference = VT_OF_XY(std::fmax(x, y)), .ulps = 0, .signed_zero = false},
    {.name = "fmin", .overload = "", .reference = VT_OF_XY(std::fmin(x, y)), .ulps = 0, .signed_zero = false},
    {"pow", ".Tensor_Tensor", VT_OF_XY(std::pow(x, y)), 2, {0, 10}, {-6, 6}},
    {"atan2", "", VT_OF_XY(std::atan2(x, y)), 2},
    {"hypot", "", VT_OF_XY(std::hypot(x, y)), 2},
    {.name = "xlogy",
     .overload = ".Tensor",
     .reference = VT_OF_XY(x == 0 && !std::isnan(y) ? 0 : x * std::log(y)),
     .ulps = 4,
     .right = {0, 10},
     .signed_zero = false},
    {.name = "logaddexp",
     .overload = "",
     .reference = log_add_exp,
     .ulps = 4,
     .floor = 1,
     .signed_zero = false},
};

const std::vector<Binary> kRemainders{
    {"fmod", ".Tensor", VT_OF_XY(std::fmod(x, y)), 0},
    {.name = "remainder",
     .overload = ".Tensor",
     .reference = with_divisor_sign,
     .ulps = kRounded,
     .signed_zero = false},
};

// `ne` is last, since a check ends at its first failure and this one has a known bug.
const std::vector<Binary> kComparisons{
    {"eq", ".Tensor", VT_OF_XY(x == y), 0}, {"lt", ".Tensor", VT_OF_XY(x < y), 0},
    {"le", ".Tensor", VT_OF_XY(x <= y), 0}, {"gt", ".Tensor", VT_OF_XY(x > y), 0},
    {"ge", ".Tensor", VT_OF_XY(x >= y), 0}, {"ne", ".Tensor", VT_OF_XY(x != y), 0},
};
#undef VT_OF_XY

Array pairwise(const std::vector<Array>& inputs, Real (*reference)(Real, Real)) {
  Array expected(inputs[0].shape);
  for (int64_t i = 0; i < expected.size(); ++i) expected[i] = reference(inputs[0].real(i), inputs[1].real(i));
  return expected;
}

void check_binary(const Binary& row, DType dtype, const std::vector<Array>& inputs) {
  const Real ulps = is_reduced(dtype) ? std::min(row.ulps, Real{2}) : row.ulps;
  expect_in_every_layout(operator_named(std::string(row.name) + row.overload), dtype, inputs,
                         {dtype,
                          pairwise(inputs, row.reference),
                          {.ulps = ulps, .floor = row.floor, .signed_zero = row.signed_zero}});
}

// SLEEF leaves fmod undefined once the quotient passes 1e38.
void check_remainder(const Binary& row, DType dtype) {
  auto inputs = lane_input_pairs(dtype, row.left, row.right);
  for (int64_t i = 0; i < inputs[0].size(); ++i) {
    const Real quotient = std::fabs(inputs[0].real(i) / inputs[1].real(i));
    if (quotient > 1e37 && std::isfinite(inputs[0].real(i)) && inputs[1].real(i) != 0)
      inputs[1][i] = inputs[0][i];
  }
  check_binary(row, dtype, inputs);
}

void check_comparisons(DType dtype) {
  auto inputs = lane_input_pairs(dtype, {}, {});
  for (int64_t i = inputs[0].size() - kVectorLength; i < inputs[0].size(); i += 3)
    inputs[1][i] = inputs[0][i];
  const Tensors both{to_tensor(inputs[0], dtype), to_tensor(inputs[1], dtype)};
  for (const auto& row : kComparisons) {
    const std::string name = std::string(row.name) + row.overload;
    const Array expected = pairwise(inputs, row.reference);
    expect_close(op(name, both[0], both[1]), Bool, expected, {}, "", inputs);
    // Only a result in the inputs' own dtype takes the vector path.
    const Elementwise into_same_dtype = [&](const Tensors& in) {
      return op(name + "_out", in[0], in[1], poisoned(in[0].shape(), dtype));
    };
    expect_close(into_same_dtype(both), dtype, expected, {}, "", inputs);
  }
}

void check_classification(DType dtype) {
  const Array input = lane_inputs(dtype, {});
  const Tensor x = to_tensor(input, dtype);
  const auto expect_where = [&](const char* name, bool (*holds)(Real)) {
    const Array expected = transformed(input, [&](Number value) { return holds(value.real()) ? 1 : 0; });
    expect_close(op(name, x), Bool, expected, {}, "", {input});
  };
  expect_where("isnan", [](Real value) { return std::isnan(value); });
  expect_where("isinf", [](Real value) { return std::isinf(value); });
  expect_where("isfinite", [](Real value) { return std::isfinite(value); });
  const Array replaced = transformed(input, [](Number value) {
    return std::isnan(value.real())   ? 7
           : std::isinf(value.real()) ? std::copysign(Real{8}, value.real())
                                      : value;
  });
  expect_close(op("nan_to_num", x, 7.0, 8.0, -8.0), dtype, replaced, {}, "", {input});
}

void check_next_after(DType dtype) {
  const auto inputs = lane_input_pairs(dtype, {}, {});
  const auto as_float = [](Real x, Real y) -> Real {
    return std::nextafter(static_cast<float>(x), static_cast<float>(y));
  };
  const auto as_double = [](Real x, Real y) -> Real {
    return std::nextafter(static_cast<double>(x), static_cast<double>(y));
  };
  const Array expected = dtype == Float32 ? pairwise(inputs, as_float) : pairwise(inputs, as_double);
  expect_in_every_layout(operator_named("nextafter"), dtype, inputs, {dtype, expected});
}

// Whole numbers, so that fused and separate multiply-adds agree exactly in every dtype.
void check_three_arguments(DType dtype) {
  const std::vector<Array> inputs{random_integers({kVectorLength}, -9, 9),
                                  random_integers({kVectorLength}, -7, 7),
                                  random_integers({kVectorLength}, -7, 7)};
  const auto expect_formula = [&](const Elementwise& kernel, Real (*formula)(Real, Real, Real)) {
    const Array expected = tabulate({kVectorLength}, [&](const Ints& i) {
      return formula(inputs[0].real(i[0]), inputs[1].real(i[0]), inputs[2].real(i[0]));
    });
    expect_in_every_layout(kernel, dtype, inputs, {dtype, expected});
  };
  expect_formula([](const Tensors& in) { return op("add.Tensor", in[0], in[1], 3); },
                 [](Real x, Real y, Real) { return x + 3 * y; });
  expect_formula([](const Tensors& in) { return op("mul.Scalar", in[0], 0.25); },
                 [](Real x, Real, Real) { return x / 4; });
  expect_formula([](const Tensors& in) { return op("where.self", op("gt.Scalar", in[0], 0), in[1], in[2]); },
                 [](Real x, Real y, Real z) { return x > 0 ? y : z; });
  expect_formula([](const Tensors& in) { return op("addcmul", in[0], in[1], in[2], 2); },
                 [](Real x, Real y, Real z) { return x + 2 * y * z; });
  expect_formula([](const Tensors& in) { return op("clamp.Tensor", in[0], in[1], in[2]); },
                 [](Real x, Real y, Real z) { return std::min(std::max(x, y), z); });
  expect_formula([](const Tensors& in) { return op("lerp.Tensor", in[0], in[1], in[2]); },
                 [](Real x, Real y, Real z) { return x + z * (y - x); });
  expect_formula([](const Tensors& in) { return op("leaky_relu", in[0], 0.5); },
                 [](Real x, Real, Real) { return x > 0 ? x : x / 2; });
}

VT_CHECK_TABLE {
  for (const auto& row : kBinary) {
    for (const DType dtype : kFloatTypes) {
      add_check(vec_check(row.name, dtype),
                [&row, dtype] { check_binary(row, dtype, lane_input_pairs(dtype, row.left, row.right)); });
    }
  }
  for (const auto& row : kRemainders) {
    for (const DType dtype : kFloatTypes) {
      add_check(vec_check(row.name, dtype), [&row, dtype] { check_remainder(row, dtype); });
    }
  }
  add_for_each(kFloatTypes, {.id = "vec/compare"}, check_comparisons);
  add_for_each(kFloatTypes, {.id = "vec/classify"}, check_classification);
  add_for_each(kFloatTypes, {.id = "vec/fused"}, check_three_arguments);
  add_for_each(kWideFloatTypes, {.id = "vec/nextafter"}, check_next_after);
}

}  // namespace
}  // namespace vt
