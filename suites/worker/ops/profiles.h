#pragma once

#include "suites/worker/ops/comparison.h"

namespace vt::ops {

// For --locate: samples the run that is wrong, and the one that it was compared with.
void profile_sides(const Finding& finding, const std::vector<Trial>& trials, const Program& program,
                   Inputs& inputs, const std::function<void()>& prepare);

}  // namespace vt::ops
