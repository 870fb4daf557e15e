#pragma once

#include "harness/model/facts.h"
#include "harness/os/process.h"

namespace vt {

inline constexpr double kProbeTimeout = 20;

// The OS, architecture and cores of this process, with no CPU features.
Host this_machine();

// Runs the CPU probe (cpu_main.cpp) and adds its answer. A probe that fails sets `probe_error`.
Host probe_host(Host host, const Command& probe, double timeout);

}  // namespace vt
