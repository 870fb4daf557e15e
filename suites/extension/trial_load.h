#pragma once

#include "harness/toolchain/worker_build.h"
#include "suites/extension/fit.h"

namespace vt {

// Loads each library in a process of its own, after libtorch: in a worker, or in `python` if it needs one.
Observation try_loading(const Extension& extension, const std::vector<LibraryToLoad>& libraries,
                        const Subject& subject, const WorkerFiles& worker, const std::string& python);

}  // namespace vt
