#pragma once

// Our own cases are written to suit the comparisons. A user's may not.

#include "suites/worker/ops/comparison.h"

namespace vt::ops {

// Both throw std::invalid_argument. Else a case would pass with nothing compared, or blame the build for what
// it leaves to chance.
void require_numbers(const Trial& wide, const Outputs& other_side);
void require_fixed_results(const std::string& name, const Program& program, Inputs& inputs,
                           const Variant& variant);

// Results after the first may be kept for a backward pass. A device that needs none leaves them empty.
void drop_by_products(Trial& on_device, const Trial& wide);

// Not if it leaves the operator's domain, or has so many numbers that one lies at a kink.
bool suits_finite_difference(const Program& program, const Trial& wide);

}  // namespace vt::ops
