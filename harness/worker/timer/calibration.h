#pragma once

#include <string>

#include "harness/protocol/channel.h"

namespace vt {

// Kernels that use no libtorch, and so show how fast the machine is at this moment:
// calibration/arithmetic, calibration/memory and calibration/threads.
channel::PreparedKernel prepare_calibration(const char* id, int threads);

}  // namespace vt
