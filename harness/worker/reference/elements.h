#pragma once

// A tensor's memory, read and written without libtorch. All is inline: a long double that crosses
// a call goes through memory, which on x86 costs more than the arithmetic on it.

#include <cmath>
#include <cstring>

#include "harness/worker/reference/array.h"

namespace vt {

template <typename To, typename From>
To bits_as(From from) {
  To to;
  std::memcpy(&to, &from, sizeof to);
  return to;
}

inline float decode_half(std::uint16_t bits) {
  const std::uint32_t magnitude = bits & 0x7fffU;
  float value = static_cast<float>(magnitude) * 0x1p-24F;
  if (magnitude >= 0x400U) {
    const std::uint32_t rebias = magnitude >= 0x7c00U ? 0x7f800000U - (0x7c00U << 13U) : 112U << 23U;
    value = bits_as<float>((magnitude << 13U) + rebias);
  }
  return (bits & 0x8000U) != 0 ? -value : value;
}

inline std::uint16_t encode_half(float value) {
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

// `dtype` is not complex: a complex number is two of its real part.
template <typename Result = Real>
[[gnu::always_inline]] inline Result read_element(const void* data, std::int64_t index, DType dtype) {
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
    case DType::Int64: return static_cast<Result>(get<std::int64_t>(data, index));
    default: throw std::runtime_error("got a tensor of " + name_of(dtype));
  }
}

// `value` must be representable.
template <typename Value>
[[gnu::always_inline]] inline void write_element(void* data, std::int64_t index, DType dtype, Value value) {
  if (dtype == DType::Int64) return put<std::int64_t>(data, index, std::llrint(value));
  const auto narrow = static_cast<double>(value);  // the x87 unit is slow to make integers
  switch (dtype) {
    case DType::Float32: return put<float>(data, index, narrow);
    case DType::Float64: return put<double>(data, index, narrow);
    case DType::Float16: return put<std::uint16_t>(data, index, encode_half(static_cast<float>(narrow)));
    case DType::BFloat16:
      return put<std::uint16_t>(data, index, bits_as<std::uint32_t>(static_cast<float>(narrow)) >> 16U);
    case DType::Bool:
    case DType::UInt8: return put<std::uint8_t>(data, index, narrow);
    case DType::Int8: return put<std::int8_t>(data, index, narrow);
    case DType::Int16: return put<std::int16_t>(data, index, narrow);
    case DType::Int32: return put<std::int32_t>(data, index, narrow);
    default: throw std::invalid_argument("cannot write " + name_of(dtype));
  }
}

// Calls visit(position in row-major order, offset in memory) for every element.
template <typename Visit>
void walk(const Ints& shape, const Ints& strides, const Visit& visit) {
  const std::int64_t length = shape.empty() ? 1 : shape.back();
  const std::int64_t stride = shape.empty() ? 0 : strides.back();
  Ints index(shape.empty() ? 0 : shape.size() - 1);
  std::int64_t offset = 0;
  for (std::int64_t position = 0, count = element_count(shape); position < count; position += length) {
    for (std::int64_t i = 0; i < length; ++i) visit(position + i, offset + i * stride);
    for (std::size_t axis = index.size(); axis-- > 0;) {
      offset += strides[axis];
      if (++index[axis] < shape[axis]) break;
      offset -= strides[axis] * shape[axis];
      index[axis] = 0;
    }
  }
}

// Calls visit(position in row-major order, real part, imaginary part) for every element.
template <typename Visit>
void read_each(const Tensor& tensor, const Visit& visit) {
  if (tensor.device() != "cpu") throw std::runtime_error("got a tensor on " + tensor.device());
  const void* data = tensor.data();
  const bool complex = is_complex(tensor.dtype());
  const bool conjugated = tensor.is_lazily_conjugated();
  const DType part = real_part(tensor.dtype());
  walk(tensor.shape(), tensor.strides(), [&](std::int64_t position, std::int64_t offset) {
    const Real imaginary = complex ? read_element(data, 2 * offset + 1, part) : 0;
    visit(position, read_element(data, complex ? 2 * offset : offset, part),
          conjugated ? -imaginary : imaginary);
  });
}

}  // namespace vt
