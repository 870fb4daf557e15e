#include "harness/os/machine.h"

#include <sched.h>
#include <sys/resource.h>
#include <unistd.h>
#ifdef __APPLE__
#include <mach-o/dyld.h>
#endif

#include <array>
#include <cmath>
#include <cstdlib>
#include <thread>

extern char** environ;  // NOLINT(readability-redundant-declaration): macOS does not declare it

namespace vt {

std::string environment_variable(const std::string& name) {
  const char* value = std::getenv(name.c_str());
  return value == nullptr ? "" : value;
}

Strings environment_names() {
  Strings names;
  for (char** entry = environ; *entry != nullptr; ++entry) {
    const std::string_view text(*entry);
    names.emplace_back(text.substr(0, text.find('=')));
  }
  return names;
}

fs::path find_program(const std::string& name) {
  const auto runnable = [](const fs::path& path) { return is_file(path) && access(path.c_str(), X_OK) == 0; };
  if (contains(name, "/")) return runnable(name) ? absolute_path(name) : fs::path();
  for (const auto& folder : split(environment_variable("PATH"), ":")) {
    if (runnable(fs::path(folder) / name)) return absolute_path(fs::path(folder) / name);
  }
  return {};
}

fs::path own_executable() {
#ifdef __APPLE__
  std::array<char, 4096> path{};
  auto size = static_cast<std::uint32_t>(path.size());
  _NSGetExecutablePath(path.data(), &size);
  return fs::canonical(path.data());
#else
  return fs::read_symlink("/proc/self/exe");
#endif
}

fs::path temporary_root() {
  const fs::path named = environment_variable("TMPDIR");
  return is_folder(named) ? absolute_path(named) : "/tmp";
}

std::optional<int> cgroup_core_limit(const fs::path& root, const std::string& membership) {
  std::optional<int> limit;
  for (const auto& line : split(membership, "\n")) {
    const Strings controllers = split(between(line, ":", ":"), ",");
    if (!controllers.empty() && !is_one_of("cpu", controllers)) continue;
    const bool unified = controllers.empty();
    fs::path folder = unified ? root : root / "cpu";
    Strings parts = split(line.substr(line.rfind(':') + 1), "/");
    parts.insert(parts.begin(), ".");
    // The limit of every group above this one applies too.
    for (const auto& part : parts) {
      folder /= part;
      const Strings numbers = split(unified ? read_if_present(folder / "cpu.max")
                                            : read_if_present(folder / "cpu.cfs_quota_us") +
                                                  read_if_present(folder / "cpu.cfs_period_us"),
                                    " \n");
      if (numbers.size() != 2) continue;
      const double cores =
          std::strtod(numbers[0].c_str(), nullptr) / std::strtod(numbers[1].c_str(), nullptr);
      if (cores > 0 && cores < limit.value_or(1 << 20)) limit = static_cast<int>(std::ceil(cores));
    }
  }
  return limit;
}

std::uint64_t stack_limit() {
  rlimit limit{};
  getrlimit(RLIMIT_STACK, &limit);
  return limit.rlim_cur;
}

bool allocations_are_limited() {
  for (const auto resource : {RLIMIT_AS, RLIMIT_DATA}) {
    if (rlimit limit{}; getrlimit(resource, &limit) == 0 && limit.rlim_cur != RLIM_INFINITY) return true;
  }
  return trim(read_if_present("/proc/sys/vm/overcommit_memory")) == "2";
}

int usable_cores() {
  int cores = static_cast<int>(std::thread::hardware_concurrency());
#ifdef __linux__
  if (cpu_set_t allowed; sched_getaffinity(0, sizeof allowed, &allowed) == 0) cores = CPU_COUNT(&allowed);
  cores = std::min(cores,
                   cgroup_core_limit("/sys/fs/cgroup", read_if_present("/proc/self/cgroup")).value_or(cores));
#endif
  return std::max(cores, 1);
}

}  // namespace vt
