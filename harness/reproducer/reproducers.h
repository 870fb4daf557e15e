#pragma once

#include "harness/toolchain/worker_build.h"

namespace vt {

// Runs each failed check again in a worker that records it, and writes its two programs into
// `folder`. Each failure in `report` then names them, or says why it has none.
void write_reproducers(const fs::path& folder, const Subject* subject, const WorkerFiles& files,
                       Report& report);

}  // namespace vt
