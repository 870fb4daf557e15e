#include "harness/os/cpu_report.h"

#include <windows.h>

#ifndef __aarch64__
#include "harness/os/x86_flags.h"
#endif

namespace vt {
namespace {

// Null where this version of Windows lacks it.
template <typename Signature>
Signature* system_function(const wchar_t* library, const char* name) {
  return reinterpret_cast<Signature*>(
      reinterpret_cast<void*>(GetProcAddress(GetModuleHandleW(library), name)));
}

}  // namespace

void print_cpu_flags() {
#ifdef __aarch64__
  constexpr DWORD kAtomics = 34;
  constexpr DWORD kSve = 46;
  print_flag("neon", true);
  print_flag("atomics", IsProcessorFeaturePresent(kAtomics) != 0);
  print_flag("sve", IsProcessorFeaturePresent(kSve) != 0);
#else
  print_x86_flags();
#endif
}

bool cpuinfo_misses_flags() { return false; }

void print_system_facts() {
#ifdef __aarch64__
  std::puts("arch=arm64");
#else
  std::puts("arch=x86_64");
  USHORT process = 0;
  USHORT machine = 0;
  const auto ask_machine =
      system_function<BOOL(HANDLE, USHORT*, USHORT*)>(L"kernel32.dll", "IsWow64Process2");
  if (ask_machine != nullptr && ask_machine(GetCurrentProcess(), &process, &machine) != 0 &&
      machine == IMAGE_FILE_MACHINE_ARM64)
    std::puts("translated=1");
#endif
  // GetVersionEx answers with what the program's manifest admits to knowing.
  OSVERSIONINFOW version{sizeof version};
  system_function<LONG(OSVERSIONINFOW*)>(L"ntdll.dll", "RtlGetVersion")(&version);
  std::printf("os_version=%lu.%lu.%lu\n", version.dwMajorVersion, version.dwMinorVersion,
              version.dwBuildNumber);
  if (const auto wine_version = system_function<const char*()>(L"ntdll.dll", "wine_get_version"))
    std::printf("wine=%s\n", wine_version());
}

}  // namespace vt
