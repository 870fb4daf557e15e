// Prints this CPU's features as KEY=VALUE lines. It is a program of its own because cpuinfo can
// crash in containers, and so that it can run under an emulator or Rosetta.
//
// Where cpuinfo is not at hand (a foreign architecture), or with --without-cpuinfo, it asks the
// CPU and the OS directly. With --try-gather, on a CPU with AVX2, it tests that instruction instead.

#include <cstdio>
#include <cstring>

#ifdef VT_HAVE_CPUINFO
#include <cpuinfo.h>
#endif

#include "harness/os/cpu_report.h"

namespace {

#ifdef VT_HAVE_CPUINFO
bool ask_cpuinfo() {
  // After a failed start every query answers "no", which must not be taken for an old CPU.
  if (!cpuinfo_initialize()) return false;
  if (const auto* package = cpuinfo_get_package(0)) std::printf("cpu=%s\n", package->name);
  vt::print_flag("avx", cpuinfo_has_x86_avx());
  vt::print_flag("avx2", cpuinfo_has_x86_avx2());
  vt::print_flag("fma3", cpuinfo_has_x86_fma3());
  vt::print_flag("f16c", cpuinfo_has_x86_f16c());
  vt::print_flag("avx512f", cpuinfo_has_x86_avx512f());
  vt::print_flag("avx512vl", cpuinfo_has_x86_avx512vl());
  vt::print_flag("avx512bw", cpuinfo_has_x86_avx512bw());
  vt::print_flag("avx512dq", cpuinfo_has_x86_avx512dq());
  vt::print_flag("neon", cpuinfo_has_arm_neon());
  vt::print_flag("atomics", cpuinfo_has_arm_atomics());
  vt::print_flag("sve", cpuinfo_has_arm_sve());
  if (vt::cpuinfo_misses_flags()) vt::print_cpu_flags();
  return true;
}
#else
bool ask_cpuinfo() {
  vt::print_cpu_flags();
  return true;
}
#endif

bool gathers_rightly() {
  int last = 7;
#ifdef __x86_64__
  static const int numbers[8] = {0, 1, 2, 3, 4, 5, 6, 7};
  static const int backwards[8] = {7, 6, 5, 4, 3, 2, 1, 0};
  asm volatile(
      "vmovdqu (%2), %%ymm4; vpcmpeqd %%ymm1, %%ymm1, %%ymm1; vpgatherdd %%ymm1, (%1,%%ymm4,4), %%ymm0;"
      "vmovd %%xmm0, %0; vzeroupper"
      : "=r"(last)
      : "r"(numbers), "r"(backwards)
      : "xmm0", "xmm1", "xmm4", "memory");
#endif
  return last == 7;
}

}  // namespace

int main(int argc, char** argv) {
  if (argc > 1 && std::strcmp(argv[1], "--try-gather") == 0) {
    std::puts(gathers_rightly() ? "gather=right" : "gather=wrong");
    return 0;
  }
  if (argc > 1 && std::strcmp(argv[1], "--without-cpuinfo") == 0) {
    vt::print_cpu_flags();
  } else if (!ask_cpuinfo()) {
    std::puts("cpuinfo could not start");
    return 1;
  }
  vt::print_system_facts();
  std::puts("complete=1");
  return 0;
}
