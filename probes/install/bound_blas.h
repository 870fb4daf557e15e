#pragma once

#include "probes/install/locate.h"

namespace vt {

// On macOS each import names its library, so the first sgemm_ in the process says nothing: it may be
// that of Accelerate, which Metal loads. This puts in the file that libtorch_cpu binds to.
void correct_blas_provider(Runtime& runtime, const fs::path& cpu_library, const OrOther<Arch>& arch);

}  // namespace vt
