#pragma once

// Running a Windows build on Linux.

#include "harness/os/cache.h"
#include "harness/os/process.h"

namespace vt {

// The program itself where it can be found, and not a script that starts it. Empty if Wine is not installed.
fs::path find_wine();

// Microsoft's C and C++ libraries in the folder, by their names in lower case. Throws Unverified if one is
// damaged.
std::map<std::string, fs::path> microsoft_runtime_in(const fs::path& sysroot);
bool is_wines_own(const fs::path& dll);
// The names of those that every build needs and `runtime` lacks.
Strings missing_from(const std::map<std::string, fs::path>& runtime);

// A Windows installation of Wine's, called a prefix, with that runtime in place of Wine's own.
struct WinePrefix {
  Lease lease;
  Environment environment;

  [[nodiscard]] fs::path system_folder() const { return lease.path / "drive_c/windows/system32"; }
};
WinePrefix obtain_wine_prefix(const fs::path& wine, const std::map<std::string, fs::path>& runtime,
                              Cache& cache);

// Throws Unverified if Windows could not spell the path.
void require_windows_name(const fs::path& path);

}  // namespace vt
