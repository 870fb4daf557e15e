#include "harness/worker/system/libraries.h"

#include "harness/worker/system/windows/paths.h"

#include <psapi.h>

namespace vt {
namespace {

// In the order of loading, without the program.
std::vector<HMODULE> loaded_modules() {
  std::vector<HMODULE> modules(4096);
  DWORD bytes = 0;
  K32EnumProcessModules(GetCurrentProcess(), modules.data(), modules.size() * sizeof(HMODULE), &bytes);
  modules.resize(std::min(modules.size(), bytes / sizeof(HMODULE)));
  std::erase(modules, GetModuleHandleW(nullptr));
  return modules;
}

std::string path_of(HMODULE module) {
  std::wstring path(UNICODE_STRING_MAX_CHARS, 0);
  path.resize(GetModuleFileNameW(module, path.data(), path.size()));
  return supervisors_path(path);
}

void* export_of(HMODULE module, const char* name) {
  return module != nullptr ? reinterpret_cast<void*>(GetProcAddress(module, name)) : nullptr;
}

}  // namespace

std::vector<std::string> loaded_libraries() {
  std::vector<std::string> paths;
  for (HMODULE module : loaded_modules()) paths.push_back(path_of(module));
  return paths;
}

std::string load_library(const std::filesystem::path& file) {
  if (LoadLibraryExW(file.c_str(), nullptr, LOAD_WITH_ALTERED_SEARCH_PATH) != nullptr) return "";
  const DWORD error = GetLastError();
  return supervisors_path(file.native()) + ": Windows error " + std::to_string(error);
}

// Each DLL has names of its own, so each is asked.
void* find_symbol(const char* name) {
  for (HMODULE module : loaded_modules()) {
    if (void* symbol = export_of(module, name)) return symbol;
  }
  return nullptr;
}

void* find_symbol_in(const std::string& library, const char* name) {
  return export_of(GetModuleHandleW(windows_path(library).c_str()), name);
}

std::string file_of(const void* address) {
  HMODULE module = nullptr;
  constexpr DWORD kByAddress =
      GET_MODULE_HANDLE_EX_FLAG_FROM_ADDRESS | GET_MODULE_HANDLE_EX_FLAG_UNCHANGED_REFCOUNT;
  const bool is_found =
      address != nullptr && GetModuleHandleExW(kByAddress, static_cast<LPCWSTR>(address), &module) != 0;
  return is_found ? path_of(module) : "";
}

}  // namespace vt
