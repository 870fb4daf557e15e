#pragma once

// The CPU probe's questions to the system, answered as KEY=VALUE lines. They use no C++ runtime, since
// the probe is also compiled for foreign roots.

#include <cstdio>

namespace vt {

inline void print_flag(const char* name, bool present) {
  if (present) std::printf("isa=%s\n", name);
}

// The CPU's flags, by asking it and the OS directly.
void print_cpu_flags();
// Whether cpuinfo may miss flags that print_cpu_flags() finds.
bool cpuinfo_misses_flags();
// The architecture, the OS's version, the width of SVE, and whether CPUID can be made to trap.
void print_system_facts();

}  // namespace vt
