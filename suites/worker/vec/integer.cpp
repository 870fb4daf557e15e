// Integer kernels, over each type's whole range. All are exact, and wrap around as C's do.

#include "suites/worker/vec/lanes.h"

namespace vt {
namespace {

using Bits = std::uint64_t;

int64_t wrapped(Bits bits, DType dtype) {
  const auto unused = 64 - 8 * size_of(dtype);
  return dtype == UInt8 ? static_cast<int64_t>(bits & 0xffU) : static_cast<int64_t>(bits << unused) >> unused;
}

// Where long double is a double, int64 values keep to 26 bits, so that products fit in it.
constexpr bool kHoldsInt64 = std::numeric_limits<Real>::digits >= 64;

Array whole_range(DType dtype) {
  const Bits sign = Bits{1} << (8 * size_of(dtype) - 1);
  const std::vector<Bits> edges{0, 1, ~Bits{0}, sign - 1, sign + 1};
  return tabulate({kVectorLength}, [&](const Ints&) {
    const Bits bits = random_bits() % 4 == 0 ? edges[random_bits() % edges.size()] : random_bits();
    const int64_t value = wrapped(bits == sign ? 2 : bits, dtype);
    return static_cast<Real>(dtype == Int64 && !kHoldsInt64 ? value >> 38 : value);
  });
}

enum class Second { Absent, Any, Divisor, Shift };

struct IntegerRow {
  const char* name;
  Second second;
  Bits (*reference)(int64_t, int64_t);
  bool boolean = false;
};

#define VT_OF_AB(formula) [](int64_t a, [[maybe_unused]] int64_t b) { return static_cast<Bits>(formula); }
const std::vector<std::pair<const char*, std::vector<IntegerRow>>> kIntegerGroups{
    {"arithmetic",
     {{"add.Tensor", Second::Any, VT_OF_AB(Bits(a) + Bits(b))},
      {"sub.Tensor", Second::Any, VT_OF_AB(Bits(a) - Bits(b))},
      {"mul.Tensor", Second::Any, VT_OF_AB(Bits(a) * Bits(b))},
      {"neg", Second::Absent, VT_OF_AB(-Bits(a))},
      {"abs", Second::Absent, VT_OF_AB(a < 0 ? -Bits(a) : Bits(a))},
      {"sign", Second::Absent, VT_OF_AB((a > 0) - (a < 0))},
      {"floor_divide", Second::Divisor, VT_OF_AB(a / b - (a % b != 0 && (a < 0) != (b < 0) ? 1 : 0))},
      {"fmod.Tensor", Second::Divisor, VT_OF_AB(a % b)},
      {"remainder.Tensor", Second::Divisor, VT_OF_AB(a % b + (a % b != 0 && (a < 0) != (b < 0) ? b : 0))}}},
    {"bitwise",
     {{"bitwise_and.Tensor", Second::Any, VT_OF_AB(a& b)},
      {"bitwise_or.Tensor", Second::Any, VT_OF_AB(a | b)},
      {"bitwise_xor.Tensor", Second::Any, VT_OF_AB(a ^ b)},
      {"bitwise_not", Second::Absent, VT_OF_AB(~a)},
      {"bitwise_left_shift.Tensor", Second::Shift, VT_OF_AB(Bits(a) << Bits(b))},
      {"bitwise_right_shift.Tensor", Second::Shift, VT_OF_AB(a >> b)}}},
    {"compare",
     {{"maximum", Second::Any, VT_OF_AB(std::max(a, b))},
      {"minimum", Second::Any, VT_OF_AB(std::min(a, b))},
      {.name = "eq.Tensor", .second = Second::Any, .reference = VT_OF_AB(a == b), .boolean = true},
      {.name = "ne.Tensor", .second = Second::Any, .reference = VT_OF_AB(a != b), .boolean = true},
      {.name = "lt.Tensor", .second = Second::Any, .reference = VT_OF_AB(a < b), .boolean = true},
      {.name = "le.Tensor", .second = Second::Any, .reference = VT_OF_AB(a <= b), .boolean = true},
      {.name = "gt.Tensor", .second = Second::Any, .reference = VT_OF_AB(a > b), .boolean = true},
      {.name = "ge.Tensor", .second = Second::Any, .reference = VT_OF_AB(a >= b), .boolean = true}}},
};
#undef VT_OF_AB

void check_integer(const IntegerRow& row, DType dtype, std::vector<Array> inputs) {
  if (row.second == Second::Absent) inputs.pop_back();
  if (row.second == Second::Shift) {
    const int widest = dtype == Int64 && !kHoldsInt64 ? 26 : static_cast<int>(8 * size_of(dtype)) - 1;
    inputs[1] = random_integers({kVectorLength}, 0, widest);
  }
  if (row.second == Second::Divisor) {
    inputs[1] = transformed(inputs[1], [](Number b) { return std::fabs(b.real()) <= 1 ? Number(3) : b; });
  }
  const Array expected = tabulate({kVectorLength}, [&](const Ints& i) {
    const int64_t a = std::llrint(inputs[0].real(i[0]));  // several times faster than a cast, on x86
    const int64_t b = std::llrint(inputs.back().real(i[0]));
    return static_cast<Real>(wrapped(row.reference(a, b), dtype));
  });
  const std::string name = row.name;
  // Only a comparison into the inputs' own dtype takes the vector path.
  const Elementwise into_same_dtype = [&](const Tensors& in) {
    return op(name + "_out", in[0], in[1], poisoned(in[0].shape(), dtype));
  };
  expect_in_every_layout(row.boolean ? into_same_dtype : operator_named(name), dtype, inputs,
                         {dtype, expected});
  if (row.boolean) {
    expect_exact(op(name, to_tensor(inputs[0], dtype), to_tensor(inputs[1], dtype)), Bool, expected);
  }
}

VT_CHECK_TABLE {
  for (const auto& group : kIntegerGroups) {
    add_for_each(kIntegerTypes, {.id = std::string("vec/") + group.first}, [&group](DType dtype) {
      const std::vector<Array> inputs{whole_range(dtype), whole_range(dtype)};
      for (const auto& row : group.second) check_integer(row, dtype, inputs);
    });
  }
}

VT_CHECK(.id = "vec/bitwise/bool") {
  const std::vector<Array> inputs{random_integers({kVectorLength}, 0, 1),
                                  random_integers({kVectorLength}, 0, 1)};
  const Array total = sum_of(1, inputs[0], 1, inputs[1]);
  const auto expect_true_when = [&](const char* name, Real least, Real most) {
    const Array expected =
        transformed(total, [&](Number n) { return n.real() >= least && n.real() <= most ? 1 : 0; });
    expect_in_every_layout(operator_named(name), Bool, inputs, {Bool, expected});
  };
  expect_true_when("logical_and", 2, 2);
  expect_true_when("logical_or", 1, 2);
  expect_true_when("bitwise_xor.Tensor", 1, 1);
}

}  // namespace
}  // namespace vt
