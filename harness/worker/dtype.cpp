#include "harness/worker/dtype.h"

#include <algorithm>
#include <cfloat>
#include <cmath>
#include <cstring>

namespace vt {
namespace {

template <typename To, typename From>
To bits_as(From from) {
  To to;
  std::memcpy(&to, &from, sizeof to);
  return to;
}

float decode_half(std::uint16_t bits) {
  const std::uint32_t magnitude = bits & 0x7fffU;
  float value = static_cast<float>(magnitude) * 0x1p-24F;
  if (magnitude >= 0x400U) {
    const std::uint32_t rebias = magnitude >= 0x7c00U ? 0x7f800000U - (0x7c00U << 13U) : 112U << 23U;
    value = bits_as<float>((magnitude << 13U) + rebias);
  }
  return (bits & 0x8000U) != 0 ? -value : value;
}

std::uint16_t encode_half(float value) {
  const float magnitude = std::fabs(value);
  std::uint32_t bits = 0;
  if (!std::isfinite(value)) {
    bits = std::isnan(value) ? 0x7e00U : 0x7c00U;
  } else if (magnitude < 0x1p-14F) {
    bits = static_cast<std::uint32_t>(magnitude * 0x1p24F);
  } else {
    bits = (bits_as<std::uint32_t>(magnitude) - (112U << 23U)) >> 13U;
  }
  return static_cast<std::uint16_t>(bits | (std::signbit(value) ? 0x8000U : 0U));
}

template <typename T>
T get(const void* data, std::int64_t index) {
  return static_cast<const T*>(data)[index];
}

template <typename T, typename From>
void put(void* data, std::int64_t index, From value) {
  static_cast<T*>(data)[index] = static_cast<T>(value);
}

}  // namespace

std::string name_of(DType dtype) {
  static const std::vector<const char*> names{
      "uint8",     "int8",      "int16",      "int32", "int64", "float16", "float32", "float64",
      "complex32", "complex64", "complex128", "bool",  "qint8", "quint8",  "qint32",  "bfloat16"};
  const auto index = static_cast<std::size_t>(dtype);
  return index < names.size() ? names[index] : "dtype" + std::to_string(index);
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

bool is_complex(DType dtype) { return dtype == DType::Complex64 || dtype == DType::Complex128; }
bool is_integer(DType dtype) { return dtype <= DType::Int64 || dtype == DType::Bool; }
bool is_reduced(DType dtype) { return dtype == DType::Float16 || dtype == DType::BFloat16; }

DType real_part(DType dtype) {
  if (!is_complex(dtype)) return dtype;
  return dtype == DType::Complex64 ? DType::Float32 : DType::Float64;
}

const FloatFormat& format_of(DType dtype) {
  static constexpr FloatFormat kFloat16{0x1p-10L, 0x1p-14L, 65504};
  static constexpr FloatFormat kBFloat16{0x1p-7L, FLT_MIN, 0x1.fep127L};
  static constexpr FloatFormat kFloat32{FLT_EPSILON, FLT_MIN, FLT_MAX};
  static constexpr FloatFormat kFloat64{DBL_EPSILON, DBL_MIN, DBL_MAX};
  if (is_reduced(dtype)) return dtype == DType::Float16 ? kFloat16 : kBFloat16;
  return real_part(dtype) == DType::Float32 ? kFloat32 : kFloat64;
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

Real read_element(const void* data, std::int64_t index, DType dtype) {
  switch (dtype) {
    case DType::Float32: return get<float>(data, index);
    case DType::Float64: return get<double>(data, index);
    case DType::Float16: return decode_half(get<std::uint16_t>(data, index));
    case DType::BFloat16: return bits_as<float>(std::uint32_t{get<std::uint16_t>(data, index)} << 16U);
    case DType::Bool:
    case DType::UInt8: return get<std::uint8_t>(data, index);
    case DType::Int8: return get<std::int8_t>(data, index);
    case DType::Int16: return get<std::int16_t>(data, index);
    case DType::Int32: return get<std::int32_t>(data, index);
    case DType::Int64: return static_cast<Real>(get<std::int64_t>(data, index));
    default: throw std::runtime_error("got a tensor of " + name_of(dtype));
  }
}

void write_element(void* data, std::int64_t index, DType dtype, Real value) {
  switch (dtype) {
    case DType::Float32: return put<float>(data, index, value);
    case DType::Float64: return put<double>(data, index, value);
    case DType::Float16: return put<std::uint16_t>(data, index, encode_half(static_cast<float>(value)));
    case DType::BFloat16:
      return put<std::uint16_t>(data, index, bits_as<std::uint32_t>(static_cast<float>(value)) >> 16U);
    case DType::Bool:
    case DType::UInt8: return put<std::uint8_t>(data, index, value);
    case DType::Int8: return put<std::int8_t>(data, index, value);
    case DType::Int16: return put<std::int16_t>(data, index, value);
    case DType::Int32: return put<std::int32_t>(data, index, value);
    case DType::Int64: return put<std::int64_t>(data, index, value);
    default: throw std::invalid_argument("cannot write " + name_of(dtype));
  }
}

}  // namespace vt
