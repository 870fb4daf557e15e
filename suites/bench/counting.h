#pragma once

// Counts the instructions of kernels, which unlike their times do not depend on the machine's mood.

#include "harness/toolchain/subject.h"
#include "harness/toolchain/worker_build.h"
#include "suites/bench/baseline.h"

namespace vt {

struct CountsTaken : Counts {
  std::string problem{};  // why some or all are missing
  std::string fix{};
  Observations deaths{};  // with no emulator in between, so they are the build's
};

// Those that run on one thread, but for the loading of the library.
Strings countable(Strings kernels);

// With the `preferred` counter if it works here, or else the other: the hardware's, then Valgrind.
// The kernels have run natively, so nothing that goes wrong under Valgrind is the build's fault.
CountsTaken count_instructions(const Subject& subject, const WorkerFiles& files, const Strings& kernels,
                               const OrOther<Counter>& preferred);

}  // namespace vt
