#include "harness/worker/reference/matrix.h"

#include <algorithm>
#include <cmath>

#include "harness/worker/recorder/findings.h"
#include "harness/worker/reference/compare.h"
#include "harness/worker/runner/check.h"

namespace vt {
namespace {

// Without operator*'s slow care for infinities.
template <typename T>
std::complex<T> times(const std::complex<T>& a, const std::complex<T>& b) {
  return {a.real() * b.real() - a.imag() * b.imag(), a.real() * b.imag() + a.imag() * b.real()};
}

Array applied(Factors chain, Array probe) {
  for (auto factor = std::rbegin(chain); factor != std::rend(chain); ++factor)
    probe = product(*factor, probe);
  return probe;
}

// Every sum in expect_exact_large_product stays below 2^53, so doubles are exact.
using Whole = std::complex<double>;

template <typename T>
std::vector<Whole> times_vector(const Tensor& matrix, const std::vector<Whole>& vector) {
  const bool complex = is_complex(matrix.dtype());
  const T* element = static_cast<const T*>(matrix.data());
  std::vector<Whole> result(matrix.shape()[0]);
  for (auto& sum : result) {
    for (const auto& factor : vector) {
      sum += times(Whole(element[0], complex ? element[1] : 0), factor);
      element += complex ? 2 : 1;
    }
  }
  return result;
}

template <typename T>
Tensor whole_matrix(DType dtype, std::int64_t rows, std::int64_t columns) {
  Tensor matrix = libtorch::allocate({rows, columns}, dtype);
  T* data = static_cast<T*>(matrix.data());
  std::uint64_t bits = 0;
  for (std::int64_t i = 0, count = rows * columns * (is_complex(dtype) ? 2 : 1); i < count; ++i) {
    bits = i % 16 == 0 ? random_bits() : bits >> 4U;
    data[i] = static_cast<T>(static_cast<int>(bits & 15U) - 8);
  }
  // One wide factor a row: an input cut to fewer mantissa bits is then no longer exact.
  const T wide = sizeof(T) == 4 ? 0x1p14 + 1 : 0x1p26 + 1;
  if (rows < columns) {
    for (std::int64_t row = 0; row < rows; ++row)
      data[(row * columns + row) * (is_complex(dtype) ? 2 : 1)] = wide;
  }
  return matrix;
}

// One element rests on one row and one column. If it is still wrong with zeros in all the others,
// a reproducer can do without them.
void record_wrong_row(const Tensor& left, const Tensor& right, const Tensor& result, std::int64_t row) {
  const DType dtype = result.dtype();
  const Array a = to_array(left);
  const Array b = to_array(right);
  const Array expected = product(reshaped(slab(a, row), {1, a.shape[1]}), b);
  const Array actual = slab(to_array(result), row);
  const std::int64_t column =
      std::mismatch(actual.values.begin(), actual.values.end(), expected.values.begin()).first -
      actual.values.begin();
  const Array one_row = tabulate(a.shape, [&](const Ints& i) { return i[0] == row ? a.at(i[0], i[1]) : 0; });
  const Array one_column =
      tabulate(b.shape, [&](const Ints& i) { return i[1] == column ? b.at(i[0], i[1]) : 0; });
  const Tensor smaller =
      op("mm.out", to_tensor(one_row, dtype), to_tensor(one_column, dtype), poisoned(result.shape(), dtype));
  const Tensor& shown = to_array(smaller).at(row, column) != expected[column] ? smaller : result;
  recorder::note_wrong_element(shown, {.position = row * b.shape[1] + column,
                                       .expected = expected[column],
                                       .actual = to_array(shown).at(row, column)});
}

template <typename T>
void check_large_product(DType dtype, std::int64_t rows, std::int64_t inner, std::int64_t columns) {
  const Tensor left = whole_matrix<T>(dtype, rows, inner);
  const Tensor right = whole_matrix<T>(dtype, inner, columns);
  const Tensor result = op("mm.out", left, right, poisoned({rows, columns}, dtype));
  expect_dtype_and_shape(result, dtype, {rows, columns});
  std::vector<Whole> probe(columns);
  for (auto& value : probe) value = static_cast<double>(1 + random_bits() % 255);
  const auto expected = times_vector<T>(left, times_vector<T>(right, probe));
  const auto actual = times_vector<T>(result, probe);
  const auto row = std::mismatch(actual.begin(), actual.end(), expected.begin()).first - actual.begin();
  if (row == rows) return;
  if (recorder::is_on()) record_wrong_row(left, right, result, row);
  fail(libtorch::last_call() + ": a product of whole numbers is not exact; row " + std::to_string(row) +
       " times a test vector is " + to_text(actual[row].real(), 17) + ", expected " +
       to_text(expected[row].real(), 17));
}

}  // namespace

Array product(const Array& left, const Array& right) {
  if (left.shape.size() != 2 || right.shape.size() != 2 || left.shape[1] != right.shape[0]) {
    fail(libtorch::last_call() + ": shapes " + to_text(left.shape) + " and " + to_text(right.shape) +
         " do not fit together");
  }
  const auto inner = left.shape[1];
  const auto columns = right.shape[1];
  Array result({left.shape[0], columns});
  for (std::int64_t i = 0; i < left.shape[0]; ++i) {
    for (std::int64_t j = 0; j < columns; ++j) {
      Number sum;
      for (std::int64_t k = 0; k < inner; ++k) {
        sum += times(left.values[i * inner + k], right.values[k * columns + j]);
      }
      result.values[i * columns + j] = sum;
    }
  }
  return result;
}

Array sum_of(const Number& alpha, const Array& left, const Number& beta, const Array& right) {
  Array result = reshaped(left, right.shape);
  for (std::size_t i = 0; i < result.values.size(); ++i) {
    result.values[i] = times(alpha, left.values[i]) + times(beta, right.values[i]);
  }
  return result;
}

Array transpose(const Array& matrix) {
  Array result({matrix.shape.at(1), matrix.shape[0]});
  for (std::int64_t row = 0; row < matrix.shape[0]; ++row) {
    for (std::int64_t column = 0; column < matrix.shape[1]; ++column)
      result.at(column, row) = matrix.at(row, column);
  }
  return result;
}

Array conjugate(const Array& array) {
  Array result = array;
  for (auto& value : result.values) value.imag(-value.imag());
  return result;
}

Array adjoint(const Array& matrix) { return conjugate(transpose(matrix)); }

Array diagonal(const Array& vector) {
  Array result({vector.size(), vector.size()});
  for (std::int64_t i = 0; i < vector.size(); ++i) result.at(i, i) = vector[i];
  return result;
}

Array identity(std::int64_t size) {
  return diagonal(tabulate({size}, [](const Ints&) { return 1; }));
}

Array upper_triangle(const Array& matrix) {
  Array result(matrix.shape);
  for (std::int64_t row = 0; row < matrix.shape.at(0); ++row) {
    for (std::int64_t column = row; column < matrix.shape.at(1); ++column)
      result.at(row, column) = matrix.at(row, column);
  }
  return result;
}

Array magnitudes(const Array& array) {
  Array result(array.shape);
  for (std::int64_t i = 0; i < array.size(); ++i)
    result[i].real(std::fabs(array[i].real()) + std::fabs(array[i].imag()));
  return result;
}

Real frobenius_norm(const Array& array) {
  Real sum = 0;
  for (const auto& value : array.values) sum += value.real() * value.real() + value.imag() * value.imag();
  return std::sqrt(sum);
}

Array fourier_transform(const Array& rows) {
  const auto length = rows.shape.at(1);
  const Real turn = -2 * std::acos(Real{-1}) / static_cast<Real>(length);
  const Array roots =
      tabulate({length}, [&](const Ints& k) { return std::polar(Real{1}, turn * static_cast<Real>(k[0])); });
  return tabulate(rows.shape, [&](const Ints& i) {
    Number sum;
    for (std::int64_t k = 0, phase = 0; k < length; ++k) {
      sum += times(rows.values[i[0] * length + k], roots.values[phase]);
      phase += phase + i[1] < length ? i[1] : i[1] - length;
    }
    return sum;
  });
}

void expect_same_product(Factors left, Factors right, DType dtype, Real scale, Real limit,
                         const std::string& what) {
  const auto columns = std::rbegin(left)->shape.at(1);
  // Entries away from zero, so that no column of the residual goes unseen.
  const Array probe = transformed(random_array({columns, 2}, DType::Float64),
                                  [](Number value) { return value + std::copysign(Real{1}, value.real()); });
  const Real residual = frobenius_norm(sum_of(1, applied(left, probe), -1, applied(right, probe)));
  if (residual == 0) return;
  std::int64_t size = 1;
  for (const auto& factor : left) size = std::max({size, factor.shape[0], factor.shape[1]});
  const Real ratio = residual * std::sqrt(static_cast<Real>(columns) / static_cast<Real>(size)) /
                     (format_of(dtype).epsilon * scale * frobenius_norm(probe));
  if (ratio <= limit) return;
  if (recorder::is_on()) {
    // A result of zeros makes `scale` zero too.
    const Real magnitude = std::max(frobenius_norm(*right.begin()), scale);
    recorder::note_wrong_product(
        left, right, limit * std::sqrt(static_cast<Real>(size)) * format_of(dtype).epsilon * magnitude);
  }
  fail(libtorch::last_call() + ": " + what + " does not hold; the scaled residual is " + to_text(ratio, 3) +
       ", and rounding explains at most " + to_text(limit, 3));
}

void expect_exact_large_product(DType dtype, std::int64_t rows, std::int64_t inner, std::int64_t columns) {
  if (real_part(dtype) == DType::Float32) {
    check_large_product<float>(dtype, rows, inner, columns);
  } else {
    check_large_product<double>(dtype, rows, inner, columns);
  }
}

}  // namespace vt
