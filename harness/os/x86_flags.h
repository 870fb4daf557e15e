#pragma once

#include <cpuid.h>

#include <array>

#include "harness/os/cpu_report.h"

namespace vt {

inline void print_x86_flags() {
  __builtin_cpu_init();
  // These also ask whether the OS saves the registers.
  const bool avx = __builtin_cpu_supports("avx");
  std::array<unsigned, 4> registers{};
  __get_cpuid(1, registers.data(), &registers[1], &registers[2], &registers[3]);
  print_flag("avx", avx);
  print_flag("avx2", __builtin_cpu_supports("avx2"));
  print_flag("fma3", __builtin_cpu_supports("fma"));
  print_flag("f16c", avx && (registers[2] & bit_F16C) != 0);
  print_flag("avx512f", __builtin_cpu_supports("avx512f"));
  print_flag("avx512vl", __builtin_cpu_supports("avx512vl"));
  print_flag("avx512bw", __builtin_cpu_supports("avx512bw"));
  print_flag("avx512dq", __builtin_cpu_supports("avx512dq"));
}

}  // namespace vt
