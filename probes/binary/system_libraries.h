#pragma once

#include "harness/model/platform.h"

namespace vt {

// Whether every installation of the format's OS can be relied on to have this library. The lists
// are fixed, so that no answer depends on the host.
bool is_system_library(const std::string& name, const OrOther<Format>& format);

// CUDA's, ROCm's and oneAPI's, which a build may take from the machine's toolkit.
bool is_gpu_library(const std::string& name);

}  // namespace vt
