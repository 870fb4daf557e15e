#pragma once

// For Linux on x86-64 only.

#include <asm/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>

namespace vt {

// While it is on, CPUID raises SIGSEGV in this thread and in those that it starts. False if the machine
// cannot do that.
inline bool set_cpuid_trap(bool is_on) { return syscall(SYS_arch_prctl, ARCH_SET_CPUID, is_on ? 0 : 1) == 0; }

}  // namespace vt
