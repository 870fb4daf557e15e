#pragma once

// Plain arrays in the references' precision, and their way into and out of tensors.

#include <complex>
#include <cstring>

#include "harness/worker/reference/dtype.h"

namespace vt {

using Number = std::complex<Real>;

// Clears and copies numbers as bytes. Compilers would move each through the x87 unit, which is slow.
template <typename T>
struct BytewiseAllocator : std::allocator<T> {
  void construct(T* place) { std::memset(static_cast<void*>(place), 0, sizeof(T)); }
  template <typename Source>
  requires std::is_same_v<std::remove_cvref_t<Source>, T>
  void construct(T* place, Source&& value) { std::memcpy(static_cast<void*>(place), &value, sizeof(T)); }
  template <typename Other>
  struct rebind {  // NOLINT(readability-identifier-naming): the standard's name
    using other = BytewiseAllocator<Other>;
  };
};

std::int64_t element_count(const Ints& shape);

struct Array {
  // Defined in array.cpp, which is more optimised than the files of checks.
  Array();
  Array(const Array& other);
  Array(Array&& other) noexcept;
  Array& operator=(const Array& other);
  Array& operator=(Array&& other) noexcept;
  ~Array();

  explicit Array(const Ints& sizes);  // of zeros
  Array(Ints sizes, std::initializer_list<Real> numbers);

  [[nodiscard]] std::int64_t size() const;
  Number& operator[](std::int64_t index);
  const Number& operator[](std::int64_t index) const;
  [[nodiscard]] Real real(std::int64_t index) const;
  // Row-major element of a matrix, or of any array by its full index.
  Number& at(std::int64_t row, std::int64_t column);
  [[nodiscard]] const Number& at(std::int64_t row, std::int64_t column) const;
  [[nodiscard]] Real at(std::initializer_list<std::int64_t> index) const;

  Ints shape;
  std::vector<Number, BytewiseAllocator<Number>> values;
};

// Calls `element` with every index of the shape, in row-major order.
Array tabulate(const Ints& shape, const std::function<Number(const Ints&)>& element);
Array transformed(const Array& array, const std::function<Number(Number)>& function);
Array rounded(const Array& array, DType dtype);
Array reshaped(Array array, const Ints& shape);
// The sub-array at this index of the first dimension.
Array slab(const Array& array, std::int64_t index);

// Inputs depend on --seed and the check's id alone, so a check that is run alone sees the same.
void seed_inputs(std::uint64_t seed, const std::string& check_id);
std::uint64_t random_bits();
Real random_real(Real low, Real high);
Array random_array(const Ints& shape, DType dtype, Real low = -1, Real high = 1);
Array random_integers(const Ints& shape, int low, int high, bool complex = false);

// These copy element by element themselves, so that no operator stands in a reference's path.
Tensor to_tensor(const Array& array, DType dtype);
Array to_array(const Tensor& tensor);
// A view of the same values with other strides, in a buffer whose gaps are poisoned.
Tensor to_strided_tensor(const Array& array, DType dtype, const Ints& strides, std::int64_t offset);
// Filled with NaN, or for integers with a bit pattern, so that an element left unwritten shows.
Tensor poisoned(const Ints& shape, DType dtype);

}  // namespace vt
