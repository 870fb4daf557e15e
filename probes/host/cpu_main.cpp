// Prints this CPU's features as KEY=VALUE lines. It is a program of its own because cpuinfo can
// crash in containers, and so that it can run under an emulator or Rosetta.
//
// Where cpuinfo is not at hand (a foreign architecture), or with --without-cpuinfo, it asks the
// CPU and the OS directly.

#include <sys/utsname.h>

#include <array>
#include <cstdio>
#include <cstring>

#ifdef VT_HAVE_CPUINFO
#include <cpuinfo.h>
#endif
#ifdef __APPLE__
#include <sys/sysctl.h>
#elif defined(__aarch64__)
#include <sys/auxv.h>
#include <sys/prctl.h>
#else
#include <cpuid.h>
#endif

namespace {

void flag(const char* name, bool present) {
  if (present) std::printf("isa=%s\n", name);
}

#ifdef __APPLE__

bool sysctl_is_set(const char* name) {
  int value = 0;
  std::size_t size = sizeof value;
  return sysctlbyname(name, &value, &size, nullptr, 0) == 0 && value != 0;
}

void print_sysctl(const char* key, const char* name) {
  std::array<char, 256> text{};
  std::size_t size = text.size() - 1;
  if (sysctlbyname(name, text.data(), &size, nullptr, 0) == 0) std::printf("%s=%s\n", key, text.data());
}

void ask_system() {
  print_sysctl("cpu", "machdep.cpu.brand_string");
  print_sysctl("os_version", "kern.osproductversion");
  if (sysctl_is_set("sysctl.proc_translated")) std::puts("translated=1");
#ifdef __aarch64__
  flag("neon", true);
  flag("atomics", sysctl_is_set("hw.optional.armv8_1_atomics"));
#else
  flag("avx", sysctl_is_set("hw.optional.avx1_0"));
  flag("avx2", sysctl_is_set("hw.optional.avx2_0"));
  flag("fma3", sysctl_is_set("hw.optional.fma"));
  flag("f16c", sysctl_is_set("hw.optional.f16c"));
  flag("avx512f", sysctl_is_set("hw.optional.avx512f"));
  flag("avx512vl", sysctl_is_set("hw.optional.avx512vl"));
  flag("avx512bw", sysctl_is_set("hw.optional.avx512bw"));
  flag("avx512dq", sysctl_is_set("hw.optional.avx512dq"));
#endif
}

#elif defined(__aarch64__)

void ask_system() {
  const unsigned long capabilities = getauxval(AT_HWCAP);
  flag("neon", (capabilities & HWCAP_ASIMD) != 0);
  flag("atomics", (capabilities & HWCAP_ATOMICS) != 0);
  flag("sve", (capabilities & HWCAP_SVE) != 0);
}

#else

void ask_system() {
  __builtin_cpu_init();
  // These also ask whether the OS saves the registers.
  const bool avx = __builtin_cpu_supports("avx");
  std::array<unsigned, 4> registers{};
  __get_cpuid(1, registers.data(), &registers[1], &registers[2], &registers[3]);
  flag("avx", avx);
  flag("avx2", __builtin_cpu_supports("avx2"));
  flag("fma3", __builtin_cpu_supports("fma"));
  flag("f16c", avx && (registers[2] & bit_F16C) != 0);
  flag("avx512f", __builtin_cpu_supports("avx512f"));
  flag("avx512vl", __builtin_cpu_supports("avx512vl"));
  flag("avx512bw", __builtin_cpu_supports("avx512bw"));
  flag("avx512dq", __builtin_cpu_supports("avx512dq"));
}

#endif

#ifdef VT_HAVE_CPUINFO
bool ask_cpuinfo() {
  // After a failed start every query answers "no", which must not be taken for an old CPU.
  if (!cpuinfo_initialize()) return false;
  if (const auto* package = cpuinfo_get_package(0)) std::printf("cpu=%s\n", package->name);
  flag("avx", cpuinfo_has_x86_avx());
  flag("avx2", cpuinfo_has_x86_avx2());
  flag("fma3", cpuinfo_has_x86_fma3());
  flag("f16c", cpuinfo_has_x86_f16c());
  flag("avx512f", cpuinfo_has_x86_avx512f());
  flag("avx512vl", cpuinfo_has_x86_avx512vl());
  flag("avx512bw", cpuinfo_has_x86_avx512bw());
  flag("avx512dq", cpuinfo_has_x86_avx512dq());
  flag("neon", cpuinfo_has_arm_neon());
  flag("atomics", cpuinfo_has_arm_atomics());
  flag("sve", cpuinfo_has_arm_sve());
#ifdef __APPLE__
  ask_system();  // macOS turns AVX-512 on at first use, which hides it from cpuinfo
#endif
  return true;
}
#else
bool ask_cpuinfo() {
  ask_system();
  return true;
}
#endif

}  // namespace

int main(int argc, char** argv) {
  if (argc > 1 && std::strcmp(argv[1], "--without-cpuinfo") == 0) {
    ask_system();
  } else if (!ask_cpuinfo()) {
    std::puts("cpuinfo could not start");
    return 1;
  }
#ifdef __aarch64__
  std::puts("arch=arm64");
#else
  std::puts("arch=x86_64");
#endif
#ifndef __APPLE__
#ifdef __aarch64__
  if (const int length = prctl(PR_SVE_GET_VL); length > 0)
    std::printf("isa=sve%d\n", (length & PR_SVE_VL_LEN_MASK) * 8);
#endif
  if (utsname system{}; uname(&system) == 0) std::printf("os_version=%s\n", system.release);
#endif
  std::puts("complete=1");
  return 0;
}
