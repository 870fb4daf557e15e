// Conversions between dtypes, quantised ones too. All are exact: to nearest even between floats,
// towards zero into integers.

#include "suites/worker/vec/lanes.h"

namespace vt {
namespace {

void expect_cast(DType from, DType to, const Array& input) {
  const Elementwise cast = [to](const Tensors& in) { return op("to.dtype", in[0], to); };
  // A double reaches the 16-bit types by way of float, in all but the newest versions.
  const bool by_way_of_float = from == Float64 && is_reduced(to);
  const Array source = by_way_of_float ? rounded(input, Float32) : input;
  expect_in_every_layout(cast, from, {source}, {to, rounded(source, to), {.signed_zero = !is_integer(to)}});
}

// Values exactly between two neighbours of the narrower type, where the tie must go to even.
Array with_ties(Array input, DType narrow) {
  for (int64_t i = input.size() - kVectorLength; i < input.size(); i += 5) {
    const Real value = round_to(random_real(-10, 10), narrow);
    input[i] = value + ulp_at(std::fabs(value), format_of(narrow)) / 2;
  }
  return input;
}

// Filed under the narrower type, whose other checks rely on it.
void check_float_casts(DType dtype) {
  for (const DType wider : kWideFloatTypes) {
    if (size_of(wider) <= size_of(dtype)) continue;
    expect_cast(wider, dtype, rounded(with_ties(lane_inputs(wider, {}), dtype), wider));
    expect_cast(dtype, wider, lane_inputs(dtype, {}));
  }
  if (dtype != Float64) return;
  expect_cast(Float64, Complex128, lane_inputs(Float64, {}));
  expect_cast(Complex128, Complex64, random_array({kVectorLength}, Complex128));
  expect_cast(Float64, Bool, lane_inputs(Float64, {}));
}

// Out-of-range floats are left out: C leaves their conversion undefined.
void check_integer_casts(DType dtype) {
  const Real high =
      dtype == UInt8 ? 255 : std::ldexp(Real{1}, std::min(8 * static_cast<int>(size_of(dtype)) - 1, 53)) - 1;
  const Real low = dtype == UInt8 ? 0 : -high;
  const Array integers = random_array({kVectorLength}, dtype, low, high);
  for (const DType real : kWideFloatTypes) {
    expect_cast(dtype, real, integers);
    expect_cast(real, dtype, random_array({kVectorLength}, real, low * 0.99, high * 0.99));
  }
  expect_cast(dtype, dtype == Int64 ? Bool : Int64, integers);
}

void check_quantised(DType dtype) {
  const DType storage = dtype == QUInt8 ? UInt8 : dtype == QInt8 ? Int8 : Int32;
  const Real low = dtype == QUInt8 ? 0 : dtype == QInt8 ? -128 : -kInfinity;
  const Real high = dtype == QInt32 ? kInfinity : low + 255;
  // A power-of-two scale is exact, and eighths put ties and both saturations in the lanes.
  // The zero point is even, so that a tie goes the same way whether it is added first or last.
  constexpr double kScale = 0.25;
  constexpr int kZeroPoint = 10;
  const Array input =
      transformed(random_integers({kVectorLength}, -600, 600), [](Number n) { return n / Real{8}; });
  const Array levels = transformed(
      input, [&](Number x) { return std::clamp(std::rint(x.real() / kScale) + kZeroPoint, low, high); });
  const Tensor quantised = op("quantize_per_tensor", to_tensor(input, Float32), kScale, kZeroPoint, dtype);
  expect_close(op("int_repr", quantised), storage, levels, {}, "after quantize_per_tensor", {input});
  expect_exact(op("dequantize.self", quantised), Float32,
               transformed(levels, [](Number q) { return (q.real() - kZeroPoint) * kScale; }));
  expect_exact(op("int_repr", op("relu", quantised)), storage,
               transformed(levels, [](Number q) { return std::max<Real>(q.real(), kZeroPoint); }),
               "after relu");
  expect_exact(op("int_repr", op("quantized::add", quantised, quantised, 2 * kScale, kZeroPoint)), storage,
               levels, "after quantized::add");
}

VT_CHECK_TABLE {
  add_for_each(kFloatTypes, {.id = "vec/cast"}, check_float_casts);
  add_for_each(kIntegerTypes, {.id = "vec/cast"}, check_integer_casts);
  add_for_each({QUInt8, QInt8, QInt32}, {.id = "vec/quantise", .needs = "quantized"}, check_quantised);
}

}  // namespace
}  // namespace vt
