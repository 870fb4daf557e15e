#pragma once

#include "harness/model/error.h"

namespace vt {

// From now on Ctrl-C, SIGTERM and SIGHUP unwind the run, which ends its processes and writes its
// reports. Broken pipes and files over the size limit become errors instead of signals.
void catch_interrupts();
// Throws Unverified once a signal has come. Every wait and long loop calls it.
void throw_if_interrupted();
// Dies of the signal that came, if one did, so that a calling shell stops too.
void pass_on_interrupt();

}  // namespace vt
