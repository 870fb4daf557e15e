#pragma once

#include <string>

namespace vt {

// Whether every installation of the format's OS can be relied on to have this library. The lists
// are fixed, so that no answer depends on the host.
bool is_system_library(const std::string& name, const std::string& format);

// CUDA's, ROCm's and oneAPI's, which a build may take from the machine's toolkit.
bool is_gpu_library(const std::string& name);

}  // namespace vt
