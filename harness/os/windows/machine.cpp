#include "harness/os/machine.h"

#include "harness/os/windows/handle.h"

#include <shellapi.h>

#include <bit>

namespace vt {

Strings program_arguments(int /*count*/, char** /*narrow*/) {
  int count = 0;
  wchar_t** wide = CommandLineToArgvW(GetCommandLineW(), &count);
  Strings arguments;
  for (int i = 1; i < count; ++i) arguments.push_back(narrowed(wide[i]));
  LocalFree(wide);
  return arguments;
}

std::string environment_variable(const std::string& name) {
  std::wstring value(GetEnvironmentVariableW(widened(name).c_str(), nullptr, 0), 0);
  value.resize(GetEnvironmentVariableW(widened(name).c_str(), value.data(), value.size()));
  return narrowed(value);
}

void set_environment_variable(const std::string& name, const std::string& value) {
  SetEnvironmentVariableW(widened(name).c_str(), widened(value).c_str());
}

// In upper case, as the program's tables have them: Windows ignores the case.
Strings environment_names() {
  wchar_t* block = GetEnvironmentStringsW();
  Strings names;
  for (const wchar_t* entry = block; *entry != 0; entry += std::wcslen(entry) + 1) {
    const std::wstring_view text(entry);
    if (!text.starts_with(L'=')) names.push_back(upper(narrowed(text.substr(0, text.find(L'=')))));
  }
  FreeEnvironmentStringsW(block);
  return names;
}

Strings split_path_list(const std::string& list) { return split(replace_all(list, "\"", ""), ";"); }

// Never a batch file, whose arguments cmd.exe would read as commands.
fs::path find_program(const std::string& name) {
  const fs::path file = lower(name).ends_with(".exe") ? name : name + ".exe";
  if (file.has_parent_path()) return is_file(file) ? absolute_path(file) : fs::path();
  for (const fs::path folder : split_path_list(environment_variable("PATH"))) {
    if (is_file(folder / file)) return absolute_path(folder / file);
  }
  return {};
}

fs::path own_executable() {
  std::wstring path(UNICODE_STRING_MAX_CHARS, 0);
  path.resize(GetModuleFileNameW(nullptr, path.data(), path.size()));
  return path;
}

fs::path temporary_root() { return absolute_path(fs::temp_directory_path()); }
fs::path user_cache_root() { return environment_variable("LOCALAPPDATA"); }

fs::path windows_system_folder() {
  std::wstring path(MAX_PATH, 0);
  path.resize(GetSystemDirectoryW(path.data(), path.size()));
  return path;
}

Os own_os() { return Os::Windows; }

Arch own_arch() {
#ifdef __aarch64__
  return Arch::Arm64;
#else
  return Arch::X86_64;
#endif
}

std::uint64_t own_process_id() { return GetCurrentProcessId(); }
bool may_have_gpu() { return is_file(windows_system_folder() / "nvcuda.dll"); }

int usable_cores() {
  DWORD_PTR allowed = 0;
  DWORD_PTR all = 0;
  GetProcessAffinityMask(GetCurrentProcess(), &allowed, &all);
  // A process that spans several groups of 64 has no mask.
  return allowed != 0 ? std::popcount(allowed)
                      : static_cast<int>(GetActiveProcessorCount(ALL_PROCESSOR_GROUPS));
}

std::uint64_t free_memory() {
  MEMORYSTATUSEX memory{sizeof memory};
  return GlobalMemoryStatusEx(&memory) != 0 ? std::min(memory.ullAvailPhys, memory.ullAvailPageFile) : 0;
}

// Each program says for itself how much it wants.
std::uint64_t stack_limit() { return UINT64_MAX; }

// Windows does not promise more memory than it has.
bool allocations_are_limited() {
  constexpr std::uint64_t kAmple = std::uint64_t{2} << 30U;
  MEMORYSTATUSEX memory{sizeof memory};
  return GlobalMemoryStatusEx(&memory) != 0 && memory.ullAvailPageFile < kAmple;
}

}  // namespace vt
