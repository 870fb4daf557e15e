#include "suites/worker/vec/lanes.h"

namespace vt {
namespace {

Real random_argument(DType dtype, const Domain& domain) {
  const FloatFormat& format = format_of(dtype);
  if (random_bits() % 8 != 0) return round_to(random_real(domain.low, domain.high), dtype);
  // Half of these stay near 1, where most functions change algorithm.
  const int top = std::ilogb(static_cast<double>(std::min(domain.largest, format.largest))) - 1;
  const bool near_one = random_bits() % 2 == 0;
  const int low = near_one ? -24 : std::ilogb(static_cast<double>(format.smallest_normal));
  const int high = near_one ? std::min(top, 12) : top;
  const int exponent = low + static_cast<int>(random_bits() % (high - low + 1));
  return round_to(random_real(-2, 2) * std::ldexp(1.0, exponent), dtype);
}

void append_random(Array& array, DType dtype, const Domain& domain) {
  array.values.reserve(array.values.size() + kVectorLength);
  for (int64_t i = 0; i < kVectorLength; ++i) array.values.emplace_back(random_argument(dtype, domain));
  array.shape = {array.size()};
}

Array last_elements(const Array& array, int64_t count) {
  Array part({count});
  std::copy(array.values.end() - count, array.values.end(), part.values.begin());
  return part;
}

}  // namespace

std::vector<Real> special_values(DType dtype, const Domain& domain) {
  const FloatFormat& format = format_of(dtype);
  const Real largest = round_to(std::min(domain.largest, format.largest), dtype);
  std::vector<Real> values{kNaN};
  for (const Real magnitude :
       {Real{0}, format.smallest_normal * format.epsilon * 3, format.smallest_normal, Real{0.5}, Real{1},
        Real{2.5}, Real{3}, std::min(largest, 1 / format.epsilon + 1), largest,
        domain.infinities ? kInfinity : Real{2}}) {
    values.insert(values.end(), {magnitude, -magnitude});
  }
  return values;
}

Array lane_inputs(DType dtype, const Domain& domain) {
  const auto specials = special_values(dtype, domain);
  Array array;
  for (int lane = 0; lane < 32; ++lane) {
    array.values.insert(array.values.end(), specials.begin(), specials.end());
  }
  append_random(array, dtype, domain);
  return array;
}

std::vector<Array> lane_input_pairs(DType dtype, const Domain& left, const Domain& right) {
  std::vector<Array> arrays(2);
  const auto seconds = special_values(dtype, right);
  for (const Real first : special_values(dtype, left)) {
    arrays[0].values.insert(arrays[0].values.end(), seconds.size(), first);
    arrays[1].values.insert(arrays[1].values.end(), seconds.begin(), seconds.end());
  }
  append_random(arrays[0], dtype, left);
  append_random(arrays[1], dtype, right);
  return arrays;
}

Elementwise operator_named(const std::string& name) {
  return [name](const Tensors& in) { return in.size() == 1 ? op(name, in[0]) : op(name, in[0], in[1]); };
}

void expect_in_every_layout(const Elementwise& kernel, DType dtype, const std::vector<Array>& inputs,
                            const Expected& expected, Place place) {
  struct Layout {
    const char* name;
    int64_t length;
    int64_t stride;
    int64_t offset;
  };
  const int64_t whole = expected.values.size();
  for (const auto& [name, length, stride, offset] :
       {Layout{"contiguous", whole, 1, 0}, Layout{"unaligned", 191, 1, 1}, Layout{"strided", 131, 3, 2},
        Layout{"short", 31, 1, 0}, Layout{"short", 5, 1, 0}}) {
    std::vector<Array> parts;
    Tensors tensors;
    for (const auto& input : inputs) {
      if (length != whole) parts.push_back(last_elements(input, length));
      tensors.push_back(to_strided_tensor(length == whole ? input : parts.back(), dtype, {stride}, offset));
    }
    const Tensor actual = kernel(tensors);
    if (length == whole) {
      expect_close(actual, expected.dtype, expected.values, expected.tolerance, name, inputs, place);
    } else {
      expect_close(actual, expected.dtype, last_elements(expected.values, length), expected.tolerance, name,
                   parts, place);
    }
  }
}

Check vec_check(const std::string& name, DType dtype) {
  return {.id = "vec/" + name + '/' + name_of(dtype),
          .relies_on = is_reduced(dtype) ? "vec/" + name + "/float32 vec/cast/" + name_of(dtype) : ""};
}

}  // namespace vt
