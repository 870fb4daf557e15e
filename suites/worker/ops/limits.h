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
// The same, where every step of the computation has a result that the dtype holds.
Limits limits_if_exact(DType dtype);
Limits looser(const Limits& first, const Limits& second);

// What a comparison found, or what libtorch threw.
struct Finding {
  // A later one is worse. Marginal is a gap between the two limits, and Mistake a user's case that cannot
  // run.
  enum class Kind { NotOffered, ChangedInterface, Marginal, Mistake, Threw, Wrong };
  Kind kind = Kind::Wrong;
  std::string message;
  Details details{};
  // Places among the trials, for --locate: the one that is wrong, and the nearest one that is not.
  std::size_t suspect = 0;
  std::optional<std::size_t> agreeing{};
  bool is_in_gradient = false;
  bool is_against_other_side = false;  // of the case's ==, which may be the wrong one
  bool ends_check = false;             // the device can do no more
  bool spends_process = false;         // nor for the checks that follow

  [[nodiscard]] bool is_failure() const { return kind >= Kind::Threw; }
};
using Findings = std::vector<Finding>;

}  // namespace vt::ops
