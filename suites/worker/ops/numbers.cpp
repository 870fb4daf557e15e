#include "suites/worker/ops/numbers.h"

#include <algorithm>
#include <functional>
#include "harness/worker/reference/elements.h"

namespace vt::ops {

namespace {

// Calls visit(the dtype as a constant), so that the loop inside has no switch.
template <typename Visit>
void with_constant(DType dtype, const Visit& visit) {
  switch (dtype) {
    case DType::Float64: return visit(std::integral_constant<DType, DType::Float64>());
    case DType::Float32: return visit(std::integral_constant<DType, DType::Float32>());
    case DType::Float16: return visit(std::integral_constant<DType, DType::Float16>());
    case DType::BFloat16: return visit(std::integral_constant<DType, DType::BFloat16>());
    default: return visit(dtype);
  }
}

// Calls visit(position, offset in memory, dtype) for each number. A complex element is two.
template <typename Visit>
void walk_numbers(const Tensor& tensor, const Visit& visit) {
  Ints shape = tensor.shape();
  Ints strides = tensor.strides();
  if (is_complex(tensor.dtype())) {
    for (auto& stride : strides) stride *= 2;
    shape.push_back(2);
    strides.push_back(1);
  }
  // Fewer and longer rows.
  while (shape.size() > 1 && strides[shape.size() - 2] == strides.back() * shape.back()) {
    shape[shape.size() - 2] *= shape.back();
    shape.pop_back();
    strides.erase(strides.end() - 2);
  }
  with_constant(real_part(tensor.dtype()), [&](auto part) {
    walk(shape, strides, [&](std::int64_t position, std::int64_t offset) { visit(position, offset, part); });
  });
}

// Models mask with the lowest number of a dtype, which would dwarf all others.
bool is_ordinary(double value) { return std::fabs(value) < 1e30; }

bool has_overflowed(double have, double want, DType dtype) {
  constexpr double kNearly = 0.99;
  return std::isinf(have) && have * want > 0 && std::fabs(want) > kNearly * format_of(dtype).largest;
}

}  // namespace

Numbers numbers_of(const Tensor& tensor) {
  Numbers numbers{tensor.dtype(), tensor.shape()};
  Reals& values = numbers.values;
  values.resize(element_count(numbers.shape) * (is_complex(numbers.dtype) ? 2 : 1));
  walk_numbers(tensor, [to = values.data(), from = tensor.data()](std::int64_t position, std::int64_t offset,
                                                                  DType part) {
    to[position] = read_element<double>(from, offset, part);
  });
  if (tensor.is_lazily_negated()) std::transform(values.begin(), values.end(), values.begin(), std::negate());
  if (tensor.is_lazily_conjugated()) {
    for (std::size_t i = 1; i < values.size(); i += 2) values[i] = -values[i];
  }
  return numbers;
}

void write_numbers(const Reals& values, const Tensor& tensor) {
  walk_numbers(tensor, [from = values.data(), to = tensor.data()](std::int64_t position, std::int64_t offset,
                                                                  DType part) {
    write_element(to, offset, part, from[position]);
  });
}

Reals draw_whole(std::size_t count, double low, double high) {
  Reals values(count);
  const auto choices = static_cast<std::uint64_t>(high - low + 1);
  for (auto& value : values) value = low + static_cast<double>(((random_bits() >> 32U) * choices) >> 32U);
  return values;
}

Reals draw_signs(std::size_t count) {
  constexpr std::size_t kPerDraw = 8;
  Reals values(count);
  std::uint64_t bits = 0;
  for (std::size_t i = 0; i < count; ++i, bits >>= 8U) {
    if (i % kPerDraw == 0) bits = random_bits();
    values[i] = static_cast<int>((bits & 255U) * 3 >> 8U) - 1;
  }
  return values;
}

Reals draw_short(std::size_t count, double low, double high, unsigned bits) {
  constexpr double kLeast = 0x1p-5;
  const std::uint64_t low_bits = (std::uint64_t{1} << (53U - bits)) - 1;
  Reals values(count);
  for (auto& value : values) {
    value =
        low + (high - low) * static_cast<double>(static_cast<std::int64_t>(random_bits() >> 11U)) * 0x1p-53;
    if (std::fabs(value) < kLeast) value += std::copysign(kLeast, value);
    value = bits_as<double>(bits_as<std::uint64_t>(value) & ~low_bits);
  }
  return values;
}

double scale_of(const Reals& values) {
  double sum = 0;
  for (const double value : values) sum += is_ordinary(value) ? std::fabs(value) : 0;
  // Inputs are near 1, so a result below this is what is left of a cancellation.
  constexpr double kLeastScale = 1e-3;
  return std::max(sum / static_cast<double>(std::max<std::size_t>(values.size(), 1)), kLeastScale);
}

double as_stored(double value, DType dtype) {
  if (dtype == DType::Bool) return value != 0 ? 1 : 0;
  if (dtype > DType::Int32 || !(std::fabs(value) < 0x1p63)) return value;
  const auto whole = static_cast<std::int64_t>(value);
  switch (dtype) {
    case DType::UInt8: return static_cast<std::uint8_t>(whole);
    case DType::Int8: return static_cast<std::int8_t>(whole);
    case DType::Int16: return static_cast<std::int16_t>(whole);
    default: return static_cast<std::int32_t>(whole);
  }
}

void Span::include(double value) {
  low = std::min(low, std::isnan(value) ? -INFINITY : value);
  high = std::max(high, std::isnan(value) ? INFINITY : value);
}

Gap gap_between(const Numbers& actual, const Reals& expected, double limit, double off_by,
                const Reals& slack) {
  const double scale = scale_of(expected);
  const bool integer = is_integer(actual.dtype);
  Gap gap;
  for (std::size_t i = 0; i < actual.values.size(); ++i) {
    const double have = actual.values[i];
    if (have == expected[i]) continue;
    const double want = integer ? as_stored(expected[i], actual.dtype) : expected[i];
    if (have == want || (std::isnan(have) && std::isnan(want)) || has_overflowed(have, want, actual.dtype))
      continue;
    double size =
        (std::fabs(have - want) - off_by - (slack.empty() ? 0 : slack[i])) / (std::fabs(want) + scale);
    if (std::isnan(size)) size = !slack.empty() && std::isinf(slack[i]) ? 0 : INFINITY;
    if (size <= limit) continue;
    ++gap.count;
    gap.expected.include(want);
    gap.actual.include(have);
    if (size <= gap.size) continue;
    gap.size = size;
    gap.index = i;
  }
  return gap;
}

double checksum_of(const Reals& values) {
  const double scale = scale_of(values);
  double sum = 0;
  std::uint32_t state = 1;
  for (const double value : values) {
    state = state * 1664525U + 1013904223U;
    sum += (1 + state * 0x1p-32) * (is_ordinary(value) ? value : scale);
  }
  return sum / scale + std::log(scale);
}

}  // namespace vt::ops
