// Element-wise maths of complex numbers. Errors are in ULP of the larger part, and of 1 where the
// result is smaller: the kernels are textbook formulas, exact only in norm. For the same reason
// the arguments are moderate and finite.

#include "suites/worker/vec/lanes.h"

namespace vt {
namespace {

struct ComplexRow {
  const char* name;
  const char* overload;
  Number (*reference)(Number, Number);
  int arguments;
  Real ulps;
  bool real_result = false;
};

#define VT_OF_ZW(formula) [](Number z, [[maybe_unused]] Number w) -> Number { return formula; }
// Two roundings a part for a product, and four for each real function that a formula combines.
const std::vector<ComplexRow> kComplexRows{
    {"add", ".Tensor", VT_OF_ZW(z + w), 2, 0.501},
    {"sub", ".Tensor", VT_OF_ZW(z - w), 2, 0.501},
    {"mul", ".Tensor", VT_OF_ZW(z* w), 2, 3},
    {"div", ".Tensor", VT_OF_ZW(z / w), 2, 8},
    {"neg", "", VT_OF_ZW(-z), 1, 0},
    {"conj_physical", "", VT_OF_ZW(std::conj(z)), 1, 0},
    {"reciprocal", "", VT_OF_ZW(Real{1} / z), 1, 8},
    {.name = "abs",
     .overload = "",
     .reference = VT_OF_ZW(std::abs(z)),
     .arguments = 1,
     .ulps = 4,
     .real_result = true},
    {.name = "angle",
     .overload = "",
     .reference = VT_OF_ZW(std::arg(z)),
     .arguments = 1,
     .ulps = 4,
     .real_result = true},
    {"sgn", "", VT_OF_ZW(z / std::abs(z)), 1, 4},
    {"sqrt", "", VT_OF_ZW(std::sqrt(z)), 1, 8},
    {"exp", "", VT_OF_ZW(std::exp(z)), 1, 8},
    {"log", "", VT_OF_ZW(std::log(z)), 1, 8},
    {"sin", "", VT_OF_ZW(std::sin(z)), 1, 8},
    {"cos", "", VT_OF_ZW(std::cos(z)), 1, 8},
    {"tanh", "", VT_OF_ZW(std::tanh(z)), 1, 12},
};
#undef VT_OF_ZW

void check_complex(const ComplexRow& row, DType dtype) {
  constexpr int64_t kLength = 347;  // complex references are slow, and a vector holds at most 8
  std::vector<Array> inputs;
  for (int i = 0; i < row.arguments; ++i) inputs.push_back(random_array({kLength}, dtype, -3, 3));
  const Array expected =
      tabulate({kLength}, [&](const Ints& i) { return row.reference(inputs[0][i[0]], inputs.back()[i[0]]); });
  expect_in_every_layout(
      operator_named(std::string(row.name) + row.overload), dtype, inputs,
      {row.real_result ? real_part(dtype) : dtype, expected, {.ulps = row.ulps, .floor = 1}});
}

VT_CHECK_TABLE {
  for (const auto& row : kComplexRows) {
    add_for_each(kComplexTypes, {.id = std::string("vec/") + row.name},
                 [&row](DType dtype) { check_complex(row, dtype); });
  }
}

}  // namespace
}  // namespace vt
