#pragma once

#include "suites/worker/ops/comparison.h"

namespace vt::ops {

// Compares a case's gradients with a finite difference along a random direction. Every dtype may
// share a backward formula, so their agreement alone does not show that it is right.
std::optional<Finding> check_slope(const Program& program, const Inputs& inputs, const Trial& wide,
                                   const std::function<void()>& prepare);

}  // namespace vt::ops
