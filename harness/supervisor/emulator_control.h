#pragma once

#include "harness/supervisor/controls.h"
#include "harness/toolchain/worker_build.h"

namespace vt {

// qemu 7.2 takes no index from register 4 in a gather. A fault under --cpu is put on that only if this qemu
// is shown to have the bug, the check runs such a gather, and it passes on the real CPU.
void control_for_emulator(const Subject& subject, const WorkerFiles& files, const Observations& faults,
                          Rounds& rounds);

}  // namespace vt
