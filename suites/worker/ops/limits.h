#pragma once

#include "harness/worker/reference/dtype.h"
#include "harness/worker/runner/check.h"

namespace vt::ops {

// Gaps, as numbers.h defines them. One between the two limits is a warning.
struct Limits {
  double warn = 0;
  double fail = 0;
};

// For a result that was computed in or stored as this dtype.
Limits limits_of(DType dtype);
Limits looser(const Limits& first, const Limits& second);

// What a comparison found.
struct Finding {
  bool is_failure = false;
  DType dtype = DType::Float64;
  std::string message;
  Details details{};
};

}  // namespace vt::ops
