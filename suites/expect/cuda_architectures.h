#pragma once

// TORCH_CUDA_ARCH_LIST, against the GPU code that is in libtorch_cuda.

#include "harness/model/report.h"

namespace vt {

inline constexpr const char* kCudaArchList = "TORCH_CUDA_ARCH_LIST";

bool is_cuda_arch_list(const std::string& list);
// `asked` is the expectation in words. Nothing if it is in doubt, and the build has CUDA.
std::optional<Observation> assess_cuda_architectures(const Expectation& expectation, const std::string& asked,
                                                     const Build& build, const std::vector<Binary>& binaries);

}  // namespace vt
