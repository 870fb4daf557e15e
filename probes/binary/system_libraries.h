#pragma once

#include "harness/model/platform.h"

namespace vt {

// Whether every installation of the format's OS can be relied on to have this library. The lists
// are fixed, so that no answer depends on the host.
bool is_system_library(const std::string& name, const OrOther<Format>& format);

// libtorch_cpu.so.2.6, c10.dll and the others that PyTorch itself builds.
bool is_torch_library(const std::string& path);
// "torch_cpu" for libtorch_cpu.so.2.6 and for Torch_cpu.dll.
std::string bare_library_name(const std::string& path);

// CUDA's, ROCm's and oneAPI's, which a build may take from the machine's toolkit.
bool is_gpu_library(const std::string& name);

}  // namespace vt
