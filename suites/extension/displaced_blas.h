#pragma once

#include "suites/extension/extension.h"

namespace vt {

// Nothing unless `files` has an ELF program, and libtorch has its BLAS linked in and leaves it visible.
std::optional<Observation> assess_displaced_blas(const Extension& extension, const std::vector<Binary>& files,
                                                 const Binary& cpu_library);

}  // namespace vt
