#include "harness/worker/reference/array.h"

#include <algorithm>
#include <cmath>
#include <cstring>

#include "harness/worker/recorder/recorder.h"
#include "harness/worker/reference/elements.h"

namespace vt {
namespace {

std::uint64_t random_state = 0;

void fill(const Tensor& tensor, const Array& array) {
  if (array.size() != element_count(array.shape))
    throw std::invalid_argument("an array does not fit its shape");
  recorder::forget(tensor);
  void* data = tensor.data();
  const bool complex = is_complex(tensor.dtype());
  const DType part = real_part(tensor.dtype());
  walk(array.shape, tensor.strides(), [&](std::int64_t position, std::int64_t offset) {
    write_element(data, complex ? 2 * offset : offset, part, array.values[position].real());
    if (complex) write_element(data, 2 * offset + 1, part, array.values[position].imag());
  });
}

}  // namespace

std::int64_t element_count(const Ints& shape) {
  std::int64_t count = 1;
  for (const auto size : shape) count *= size;
  return count;
}

Array::Array() = default;
Array::Array(const Array& other) = default;
Array::Array(Array&& other) noexcept = default;
Array& Array::operator=(const Array& other) = default;
Array& Array::operator=(Array&& other) noexcept = default;
Array::~Array() = default;

Array::Array(const Ints& sizes) : shape(sizes), values(element_count(sizes)) {}
Array::Array(Ints sizes, std::initializer_list<Real> numbers)
    : shape(std::move(sizes)), values(numbers.begin(), numbers.end()) {}

std::int64_t Array::size() const { return static_cast<std::int64_t>(values.size()); }
Number& Array::operator[](std::int64_t index) { return values.at(index); }
const Number& Array::operator[](std::int64_t index) const { return values.at(index); }
Real Array::real(std::int64_t index) const { return values.at(index).real(); }
Number& Array::at(std::int64_t row, std::int64_t column) { return values.at(row * shape[1] + column); }
const Number& Array::at(std::int64_t row, std::int64_t column) const {
  return values.at(row * shape[1] + column);
}

Real Array::at(std::initializer_list<std::int64_t> index) const {
  std::int64_t position = 0;
  std::size_t axis = 0;
  for (const auto coordinate : index) position = position * shape.at(axis++) + coordinate;
  return real(position);
}

Array tabulate(const Ints& shape, const std::function<Number(const Ints&)>& element) {
  Array array(shape);
  Ints index(shape.size());
  for (auto& value : array.values) {
    value = element(index);
    for (std::size_t axis = shape.size(); axis-- > 0 && ++index[axis] == shape[axis];) index[axis] = 0;
  }
  return array;
}

Array transformed(const Array& array, const std::function<Number(Number)>& function) {
  Array result = array;
  for (auto& value : result.values) value = function(value);
  return result;
}

Array rounded(const Array& array, DType dtype) {
  const bool complex = is_complex(dtype);
  Array result = array;
  for (auto& value : result.values) {
    value = {round_to(value.real(), dtype), complex ? round_to(value.imag(), dtype) : 0};
  }
  return result;
}

Array reshaped(Array array, const Ints& shape) {
  if (element_count(shape) != array.size()) {
    throw std::runtime_error("got shape " + to_text(array.shape) + " for " + to_text(shape));
  }
  array.shape = shape;
  return array;
}

Array slab(const Array& array, std::int64_t index) {
  Array result(Ints(array.shape.begin() + 1, array.shape.end()));
  if (index < 0 || index >= array.shape[0]) throw std::out_of_range("no such slab");
  std::copy_n(array.values.begin() + index * result.size(), result.size(), result.values.begin());
  return result;
}

void seed_inputs(std::uint64_t seed, const std::string& check_id) {
  random_state = seed;
  for (const char letter : check_id) random_state = random_bits() + static_cast<unsigned char>(letter);
}

// SplitMix64: unlike <random>'s distributions, it gives the same inputs with every standard library.
std::uint64_t random_bits() {
  std::uint64_t bits = random_state += 0x9e3779b97f4a7c15U;
  bits = (bits ^ (bits >> 30U)) * 0xbf58476d1ce4e5b9U;
  bits = (bits ^ (bits >> 27U)) * 0x94d049bb133111ebU;
  return bits ^ (bits >> 31U);
}

Real random_real(Real low, Real high) {
  const auto draw = static_cast<std::int64_t>(random_bits() >> 1U);
  return low + (high - low) * (static_cast<Real>(draw) * 0x1p-63);
}

Array random_array(const Ints& shape, DType dtype, Real low, Real high) {
  const bool complex = is_complex(dtype);
  Array array(shape);
  for (auto& value : array.values) {
    value.real(round_to(random_real(low, high), dtype));
    if (complex) value.imag(round_to(random_real(low, high), dtype));
  }
  return array;
}

Array random_integers(const Ints& shape, int low, int high, bool complex) {
  const auto draw = [&] { return low + static_cast<int>(random_bits() % (high - low + 1)); };
  Array array(shape);
  for (auto& value : array.values) {
    value.real(draw());
    if (complex) value.imag(draw());
  }
  return array;
}

Tensor to_tensor(const Array& array, DType dtype) {
  Tensor tensor = libtorch::allocate(array.shape, dtype);
  fill(tensor, array);
  return tensor;
}

Tensor to_strided_tensor(const Array& array, DType dtype, const Ints& strides, std::int64_t offset) {
  std::int64_t span = offset + 1;
  for (std::size_t axis = 0; axis < strides.size(); ++axis) span += strides[axis] * array.shape[axis];
  Tensor view = op("as_strided", poisoned({span}, dtype), array.shape, strides, offset);
  fill(view, array);
  return view;
}

Tensor poisoned(const Ints& shape, DType dtype) {
  Tensor tensor = libtorch::allocate(shape, dtype);
  const int byte = dtype == DType::Bool ? 1 : is_integer(dtype) ? 0x5a : 0xff;
  if (element_count(shape) > 0) std::memset(tensor.data(), byte, element_count(shape) * size_of(dtype));
  return tensor;
}

Array to_array(const Tensor& tensor) {
  Array array(tensor.shape());
  const bool complex = is_complex(tensor.dtype());
  read_each(tensor, [&](std::int64_t position, Real real, Real imaginary) {
    array.values[position].real(real);
    if (complex) array.values[position].imag(imaginary);
  });
  return array;
}

}  // namespace vt
