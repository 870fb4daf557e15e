// Reductions, and the kernels built on them, along rows (inner) and along columns (outer).

#include "suites/worker/vec/lanes.h"

namespace vt {
namespace {

constexpr int64_t kRows = 7;
constexpr int64_t kColumns = 299;  // four unrolled vectors of any width and a tail

using RowFunction = std::function<Number(const Array&)>;

Array per_row(const Array& matrix, const RowFunction& function) {
  return tabulate({matrix.shape[0]}, [&](const Ints& i) { return function(slab(matrix, i[0])); });
}

Number total_of(const Array& row) {
  Number sum;
  for (const auto& value : row.values) sum += value;
  return sum;
}

int64_t extreme_index(const Array& row, Real sign) {
  int64_t best = 0;
  for (int64_t i = 1; i < row.size() && !std::isnan(row.real(best)); ++i) {
    if (std::isnan(row.real(i)) || sign * row.real(i) > sign * row.real(best)) best = i;
  }
  return best;
}

// Gives `reduce` the matrix with dimension 1, and its transposed copy with dimension 0.
void expect_both_ways(const Array& matrix, DType dtype,
                      const std::function<Tensor(const Tensor&, int)>& reduce, const Expected& expected) {
  expect_close(reduce(to_tensor(matrix, dtype), 1), expected.dtype, expected.values, expected.tolerance,
               "inner");
  expect_close(reduce(to_tensor(transpose(matrix), dtype), 0), expected.dtype, expected.values,
               expected.tolerance, "outer");
}

void check_sum(DType dtype) {
  const auto sum = [](const Tensor& x, int dim) { return op("sum.dim_IntList", x, Ints{dim}); };
  const bool integer = is_integer(dtype);
  // Small whole numbers sum exactly in any order. Both shapes, so that both loops are vectorised.
  for (const Ints& shape : {Ints{kRows, kColumns}, Ints{kColumns, kRows}}) {
    const Array whole = random_integers(shape,
                                        dtype == UInt8 ? 0
                                        : integer      ? -128
                                                       : -1,
                                        integer ? 127 : 1, is_complex(dtype));
    expect_both_ways(whole, dtype, sum, {integer ? Int64 : dtype, per_row(whole, total_of)});
  }
  if (integer || is_reduced(dtype)) return;
  // A cascade of partial sums errs by a few ULP; a sum in a narrower type errs by thousands.
  Array fractions = random_array({kRows, kColumns}, dtype, 0, 1);
  if (!is_complex(dtype)) {
    fractions.at(1, 9) = kNaN;
    fractions.at(2, 21) = kInfinity;
  }
  expect_both_ways(fractions, dtype, sum, {dtype, per_row(fractions, total_of), {.ulps = 16}});
}

void check_extremes(DType dtype) {
  Array matrix = random_array({67, 67}, dtype, dtype == UInt8 ? 20 : -100, 100);
  // The extremes, and in every third row a NaN, visit each lane.
  for (int64_t row = 0; row < 67; ++row) {
    matrix.at(row, row) = 120;
    matrix.at(row, (row + 5) % 67) = dtype == UInt8 ? 3 : -120;
    if (!is_integer(dtype) && row % 3 == 0) matrix.at(row, (row + 9) % 67) = kNaN;
  }
  for (const Real sign : {1, -1}) {
    const Array indices =
        per_row(matrix, [&](const Array& row) { return static_cast<Real>(extreme_index(row, sign)); });
    const Array values = per_row(matrix, [&](const Array& row) { return row[extreme_index(row, sign)]; });
    expect_both_ways(matrix, dtype,
                     [&](const Tensor& x, int dim) { return op(sign > 0 ? "amax" : "amin", x, Ints{dim}); },
                     {dtype, values});
    expect_both_ways(matrix, dtype,
                     [&](const Tensor& x, int dim) { return op(sign > 0 ? "argmax" : "argmin", x, dim); },
                     {Int64, indices});
    for (const int64_t row : {3, 4}) {
      expect_exact(op(sign > 0 ? "max" : "min", to_tensor(slab(matrix, row), dtype)), dtype,
                   slab(values, row));
    }
  }
}

// 299 terms summed in order err by about sqrt(299) / 2 ULP; 32 is four standard deviations more.
constexpr Real kLongSumUlps = 32;

void check_statistics(DType dtype) {
  const Array matrix = random_array({kRows, kColumns}, dtype, 0.5, 1.5);
  const auto expect_per_row = [&](const std::function<Tensor(const Tensor&, int)>& reduce,
                                  const RowFunction& reference, Real ulps) {
    expect_both_ways(matrix, dtype, reduce, {dtype, per_row(matrix, reference), {.ulps = ulps}});
  };
  const auto mean = [](const Array& row) { return total_of(row) / Real{kColumns}; };
  expect_per_row([](const Tensor& x, int dim) { return op("mean.dim", x, Ints{dim}); }, mean, kLongSumUlps);
  expect_per_row([](const Tensor& x, int dim) { return op("linalg_vector_norm", x, 2, Ints{dim}); },
                 [](const Array& row) { return frobenius_norm(row); }, kLongSumUlps);
  expect_per_row([](const Tensor& x, int dim) { return op("var.dim", x, Ints{dim}); },
                 [&](const Array& row) {
                   const Number centre = mean(row);
                   return std::pow(frobenius_norm(transformed(row, [&](Number x) { return x - centre; })),
                                   2) /
                          (kColumns - 1);
                 },
                 kLongSumUlps);
  // Every factor of a product adds a full rounding, where most terms of a sum add less.
  expect_per_row([](const Tensor& x, int dim) { return op("prod.dim_int", x, dim); },
                 [](const Array& row) {
                   Real result = 1;
                   for (const auto& value : row.values) result *= value.real();
                   return result;
                 },
                 2 * kLongSumUlps);
}

void check_softmax(DType dtype) {
  for (const Ints& shape : {Ints{kRows, kColumns}, Ints{67, 19}}) {
    // Sixteenths subtract exactly; the offset overflows a kernel that skips the subtraction.
    const Real offset = is_reduced(dtype) ? 0 : 1000;
    Array matrix =
        transformed(random_integers(shape, -64, 64), [&](Number n) { return n / Real{16} + offset; });
    matrix.at(1, 3) = -kInfinity;
    matrix.at(2, 5) = kNaN;
    const Array exponentials = transformed(matrix, [&](Number x) { return std::exp(x.real() - offset); });
    const Array totals = per_row(exponentials, total_of);
    const Array plain = tabulate(shape, [&](const Ints& i) {
      return exponentials.at({i[0], i[1]}) / totals.real(i[0]);
    });
    const Array logarithms = transformed(plain, [](Number p) { return std::log(p.real()); });
    const Real ulps = is_reduced(dtype) ? 2 : kLongSumUlps;
    const auto expect_along_rows = [&](const char* name, const Array& expected, Real floor) {
      expect_close(op(name, to_tensor(matrix, dtype), 1), dtype, expected, {.ulps = ulps, .floor = floor},
                   "inner");
      expect_close(op(name, to_tensor(transpose(matrix), dtype), 0), dtype, transpose(expected),
                   {.ulps = ulps, .floor = floor}, "outer");
    };
    expect_along_rows("softmax.int", plain, 0);
    // Along columns, old versions add the maximum to the logarithm before they subtract.
    expect_along_rows("log_softmax.int", logarithms, offset + 8);
  }
}

// Past the grain size of 32,768 the work is split, and 8-bit counters have long overflowed.
void check_long_input(DType dtype) {
  constexpr int64_t kLength = 33013;
  const Array input = random_integers({kLength}, 0, 11);
  const Tensor x = to_tensor(input, dtype);
  expect_exact(op("mul.Tensor", x, x), dtype,
               transformed(input, [](Number n) { return n.real() * n.real(); }));
  const DType wide = is_integer(dtype) ? Int64 : dtype;
  expect_exact(op("sum", x), wide, Array({}, {total_of(input).real()}));
}

VT_CHECK_TABLE {
  for (const DTypes& dtypes : {kFloatTypes, kIntegerTypes}) {
    add_for_each(dtypes, {.id = "vec/sum"}, check_sum);
    add_for_each(dtypes, {.id = "vec/extremes"}, check_extremes);
  }
  add_for_each(kComplexTypes, {.id = "vec/sum"}, check_sum);
  add_for_each(kWideFloatTypes, {.id = "vec/statistics"}, check_statistics);
  add_for_each(kFloatTypes, {.id = "vec/softmax", .relies_on = "vec/exp/@ vec/log/@"}, check_softmax);
  add_for_each({UInt8, Int8, Float32}, {.id = "vec/long", .relies_on = "vec/sum/@"}, check_long_input);
}

}  // namespace
}  // namespace vt
