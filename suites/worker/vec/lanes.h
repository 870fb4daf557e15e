#pragma once

// Inputs and layouts that reach every lane of a vector kernel, and its scalar tail.

#include "suites/worker/suite.h"

namespace vt {

// 1,024 elements fill whole vectors at every width; 91 more leave a partial unrolled step and a tail.
inline constexpr int64_t kVectorLength = 1115;

struct Domain {
  Real low = -10;
  Real high = 10;
  // Finite arguments beyond this magnitude are left out. Each use gives its reason.
  Real largest = kInfinity;
  bool infinities = true;
};

// NaN, infinities, signed zeros, subnormals, the extremes and rounding ties. Their count is odd.
std::vector<Real> special_values(DType dtype, const Domain& domain);
// The special values in each of 32 lanes, then the domain, with one in eight of any magnitude.
Array lane_inputs(DType dtype, const Domain& domain);
// Every pair of special values, then the two domains.
std::vector<Array> lane_input_pairs(DType dtype, const Domain& left, const Domain& right);

using Elementwise = std::function<Tensor(const Tensors&)>;
Elementwise operator_named(const std::string& name);

struct Expected {
  DType dtype;
  Array values;
  Tolerance tolerance{};
};

// Runs an element-wise kernel on contiguous, unaligned, strided and short inputs.
void expect_in_every_layout(const Elementwise& kernel, DType dtype, const std::vector<Array>& inputs,
                            const Expected& expected, Place place = Place::here());

// The 16-bit types compute in float32, so that kernel's failure explains theirs.
Check vec_check(const std::string& name, DType dtype);

}  // namespace vt
