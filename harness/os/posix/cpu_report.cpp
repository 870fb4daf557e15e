#include "harness/os/cpu_report.h"

#include <sys/utsname.h>

#include <array>
#include <cstdio>

#ifdef __APPLE__
#include <sys/sysctl.h>
#elif defined(__aarch64__)
#include <sys/auxv.h>
#include <sys/prctl.h>
#else
#include "harness/os/x86_flags.h"
#include "harness/protocol/cpuid_trap.h"
#endif

namespace vt {

#ifdef __APPLE__

static bool sysctl_is_set(const char* name) {
  int value = 0;
  std::size_t size = sizeof value;
  return sysctlbyname(name, &value, &size, nullptr, 0) == 0 && value != 0;
}

static void print_sysctl(const char* key, const char* name) {
  std::array<char, 256> text{};
  std::size_t size = text.size() - 1;
  if (sysctlbyname(name, text.data(), &size, nullptr, 0) == 0) std::printf("%s=%s\n", key, text.data());
}

void print_cpu_flags() {
  print_sysctl("cpu", "machdep.cpu.brand_string");
  print_sysctl("os_version", "kern.osproductversion");
  if (sysctl_is_set("sysctl.proc_translated")) std::puts("translated=1");
#ifdef __aarch64__
  print_flag("neon", true);
  print_flag("atomics", sysctl_is_set("hw.optional.armv8_1_atomics"));
#else
  print_flag("avx", sysctl_is_set("hw.optional.avx1_0"));
  print_flag("avx2", sysctl_is_set("hw.optional.avx2_0"));
  print_flag("fma3", sysctl_is_set("hw.optional.fma"));
  print_flag("f16c", sysctl_is_set("hw.optional.f16c"));
  print_flag("avx512f", sysctl_is_set("hw.optional.avx512f"));
  print_flag("avx512vl", sysctl_is_set("hw.optional.avx512vl"));
  print_flag("avx512bw", sysctl_is_set("hw.optional.avx512bw"));
  print_flag("avx512dq", sysctl_is_set("hw.optional.avx512dq"));
#endif
}

#elif defined(__aarch64__)

void print_cpu_flags() {
  const unsigned long capabilities = getauxval(AT_HWCAP);
  print_flag("neon", (capabilities & HWCAP_ASIMD) != 0);
  print_flag("atomics", (capabilities & HWCAP_ATOMICS) != 0);
  print_flag("sve", (capabilities & HWCAP_SVE) != 0);
}

#else

void print_cpu_flags() { print_x86_flags(); }

#endif

bool cpuinfo_misses_flags() {
#ifdef __APPLE__
  return true;  // macOS turns AVX-512 on at first use
#else
  return false;
#endif
}

void print_system_facts() {
#ifdef __aarch64__
  std::puts("arch=arm64");
#else
  std::puts("arch=x86_64");
#endif
#ifndef __APPLE__
#ifdef __aarch64__
  if (const int length = prctl(PR_SVE_GET_VL); length > 0)
    std::printf("isa=sve%d\n", (length & PR_SVE_VL_LEN_MASK) * 8);
#else
  if (set_cpuid_trap(true) && set_cpuid_trap(false)) std::puts("traps_cpuid=1");
#endif
  if (utsname system{}; uname(&system) == 0) std::printf("os_version=%s\n", system.release);
#endif
}

}  // namespace vt
