#pragma once

// Comparators. Each stops the check at its first failure, with the operator, dtype, shape and the
// first mismatches. `what` adds whatever the last operator call does not show.

#include "harness/worker/reference/array.h"
#include "harness/worker/runner/check.h"

namespace vt {

struct Tolerance {
  Real ulps = 0;
  // Units in the last place are taken at this magnitude where the result is smaller. A sum of
  // terms is only as exact as its largest term, however much of it cancels.
  Real floor = 0;
  const Array* floors = nullptr;  // the same, element by element
  bool signed_zero = false;
};

// `inputs` are an element-wise operator's, to be shown beside a mismatch.
void expect_close(const Tensor& actual, DType dtype, const Array& expected, const Tolerance& tolerance,
                  const std::string& what = "", const std::vector<Array>& inputs = {},
                  Place place = Place::here());
void expect_exact(const Tensor& actual, DType dtype, const Array& expected, const std::string& what = "",
                  Place place = Place::here());
void expect_dtype_and_shape(const Tensor& actual, DType dtype, const Ints& shape,
                            const std::string& what = "", Place place = Place::here());
void expect_that(bool condition, const std::string& otherwise, Place place = Place::here());

std::string to_text(Real value, int digits);

}  // namespace vt
