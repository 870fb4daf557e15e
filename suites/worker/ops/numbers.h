#pragma once

// The loops over elements, in doubles. This file is compiled with more optimisation than the rest.

#include <limits>
#include "harness/worker/reference/dtype.h"

namespace vt::ops {

// A tensor's elements in row-major order. A complex one is two numbers.
struct Numbers {
  DType dtype = DType::Float64;
  Ints shape{};
  Reals values{};
};

Numbers numbers_of(const Tensor& tensor);
// `values` must be representable in the tensor's dtype.
void write_numbers(const Reals& values, const Tensor& tensor);

// Whole numbers from `low` to `high`.
Reals draw_whole(std::size_t count, double low, double high);
// -1, 0 or 1.
Reals draw_signs(std::size_t count);
// Every floating dtype holds 8 significant bits. None is nearer to zero than 1/32.
Reals draw_short(std::size_t count, double low, double high, unsigned bits = 8);

// The mean magnitude, to which errors in a tensor's small elements are related.
double scale_of(const Reals& values);

// A NaN widens it to everything.
struct Span {
  double low = std::numeric_limits<double>::infinity();
  double high = -std::numeric_limits<double>::infinity();

  void include(double value);
};

// How far two results are apart: |actual - expected| / (|expected| + scale).
struct Gap {
  double size = 0;
  std::size_t index = 0;  // where it is largest
  // Of the numbers beyond `limit`:
  std::size_t count = 0;
  Span expected{};
  Span actual{};
};

// `actual` may stop short of `expected`. `slack`, if it is not empty, has an error for each number that does
// not count, and `off_by` one for them all. An integer result is expected to wrap around as its dtype does.
Gap gap_between(const Numbers& actual, const Reals& expected, double limit, double off_by,
                const Reals& slack = {});
double as_stored(double value, DType dtype);

// A sum that any large change in one number moves.
double checksum_of(const Reals& values);

}  // namespace vt::ops
