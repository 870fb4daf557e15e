#pragma once

#include "harness/toolchain/worker_build.h"
#include "suites/extension/fit.h"

namespace vt {

// Holds the files of an extension that came in an archive.
Lease unpack_if_need_be(const Extension& extension, Cache& cache);
Strings files_to_load(const Extension& extension, const LibraryToLoad& library, const Lease& unpacked);

// Loads each library in a process of its own, after libtorch: in a worker, or in `python` if it needs one.
Observation try_loading(const Extension& extension, const std::vector<LibraryToLoad>& libraries,
                        const Subject& subject, const WorkerFiles& worker, const std::string& python);

}  // namespace vt
