#pragma once

// Linear algebra in the references' precision.

#include "harness/worker/reference/array.h"

namespace vt {

Array product(const Array& left, const Array& right);
Array sum_of(const Number& alpha, const Array& left, const Number& beta, const Array& right);
Array transpose(const Array& matrix);
Array conjugate(const Array& array);
Array adjoint(const Array& matrix);
Array diagonal(const Array& vector);
Array identity(std::int64_t size);
Array upper_triangle(const Array& matrix);
// |re| + |im| of each element, as LAPACK's tests take it.
Array magnitudes(const Array& array);
Real frobenius_norm(const Array& array);

// The discrete Fourier transform of each row, from its definition.
Array fourier_transform(const Array& rows);

using Factors = std::initializer_list<Array>;

// Requires two chains of matrices to have the same product, to within
//   ||(left - right) X|| <= limit * sqrt(n) * epsilon * scale * ||X|| / sqrt(columns)
// in Frobenius norms, for a random X of a few columns, which keeps the cost at n^2. `n` is the
// largest dimension. `scale` is the norm that rounding errors are proportional to.
void expect_same_product(Factors left, Factors right, DType dtype, Real scale, Real limit,
                         const std::string& what);

// Multiplies large matrices of small whole numbers, where every BLAS must be exact, and verifies
// the product with a random vector (Freivalds), again at a cost of n^2.
void expect_exact_large_product(DType dtype, std::int64_t rows, std::int64_t inner, std::int64_t columns);

}  // namespace vt
