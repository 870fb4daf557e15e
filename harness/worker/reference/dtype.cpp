#include "harness/worker/reference/dtype.h"

#include <algorithm>
#include <cfloat>
#include <cmath>

#include "harness/worker/reference/elements.h"

namespace vt {

namespace {

// By ScalarType's value.
const std::vector<std::string>& dtype_names() {
  static const std::vector<std::string> names{"uint8",
                                              "int8",
                                              "int16",
                                              "int32",
                                              "int64",
                                              "float16",
                                              "float32",
                                              "float64",
                                              "complex32",
                                              "complex64",
                                              "complex128",
                                              "bool",
                                              "qint8",
                                              "quint8",
                                              "qint32",
                                              "bfloat16",
                                              "",
                                              "",
                                              "",
                                              "",
                                              "",
                                              "",
                                              "",
                                              "float8_e5m2",
                                              "float8_e4m3fn",
                                              "",
                                              "",
                                              "uint16",
                                              "uint32",
                                              "uint64"};
  return names;
}

}  // namespace

std::string name_of(DType dtype) {
  const auto index = static_cast<std::size_t>(dtype);
  const auto& names = dtype_names();
  return index < names.size() && !names[index].empty() ? names[index] : "dtype" + std::to_string(index);
}

std::optional<DType> dtype_named(const std::string& name) {
  const auto& names = dtype_names();
  const auto found = std::find(names.begin(), names.end(), name);
  return found == names.end() ? std::nullopt : std::optional(static_cast<DType>(found - names.begin()));
}

std::string to_text(const Ints& shape) {
  std::string text;
  for (const auto size : shape) text += (text.empty() ? "" : ", ") + std::to_string(size);
  return '[' + text + ']';
}

std::size_t size_of(DType dtype) {
  static const std::vector<std::size_t> sizes{1, 1, 2, 4, 8, 2, 4, 8, 4, 8, 16, 1, 1, 1, 4, 2};
  return sizes.at(static_cast<std::size_t>(dtype));
}

bool is_complex(DType dtype) { return dtype >= DType::Complex32 && dtype <= DType::Complex128; }
bool is_integer(DType dtype) { return dtype <= DType::Int64 || dtype == DType::Bool; }
bool is_reduced(DType dtype) { return dtype == DType::Float16 || dtype == DType::BFloat16; }

DType real_part(DType dtype) {
  switch (dtype) {
    case DType::Complex32: return DType::Float16;
    case DType::Complex64: return DType::Float32;
    case DType::Complex128: return DType::Float64;
    default: return dtype;
  }
}

const FloatFormat& format_of(DType dtype) {
  static constexpr FloatFormat kFloat16{0x1p-10, 0x1p-14, 65504};
  static constexpr FloatFormat kBFloat16{0x1p-7, FLT_MIN, 0x1.fep127};
  static constexpr FloatFormat kFloat32{FLT_EPSILON, FLT_MIN, FLT_MAX};
  static constexpr FloatFormat kFloat64{DBL_EPSILON, DBL_MIN, DBL_MAX};
  const DType part = real_part(dtype);
  if (is_reduced(part)) return part == DType::Float16 ? kFloat16 : kBFloat16;
  return part == DType::Float32 ? kFloat32 : kFloat64;
}

Real ulp_at(Real magnitude, const FloatFormat& format) {
  const auto bounded = static_cast<double>(std::clamp(magnitude, format.smallest_normal, format.largest));
  return bits_as<double>(bits_as<std::uint64_t>(bounded) & 0x7ff0000000000000U) * format.epsilon;
}

Real round_to(Real value, DType dtype) {
  if (dtype == DType::Bool) return value != 0 ? 1 : 0;
  if (is_integer(dtype)) return std::trunc(value) + 0;  // the sum turns -0 into 0
  if (!std::isfinite(value)) return value;
  if (!is_reduced(dtype)) {
    return real_part(dtype) == DType::Float32 ? static_cast<float>(value) : static_cast<double>(value);
  }
  const FloatFormat& format = format_of(dtype);
  const Real step = ulp_at(std::fabs(value), format);
  const Real rounded = std::rint(value / step) * step;
  return std::fabs(rounded) > format.largest ? std::copysign(Real{INFINITY}, value) : rounded;
}

}  // namespace vt
