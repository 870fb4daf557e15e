#include "harness/os/machine.h"
#include "harness/os/posix/cgroup.h"

#include <sched.h>
#include <sys/resource.h>
#include <unistd.h>
#ifdef __APPLE__
#include <mach-o/dyld.h>
#endif

#include <array>
#include <cstdlib>
#include <thread>

extern char** environ;  // NOLINT(readability-redundant-declaration): macOS does not declare it

namespace vt {

Strings program_arguments(int count, char** narrow) { return {narrow + 1, narrow + count}; }

std::string environment_variable(const std::string& name) {
  const char* value = std::getenv(name.c_str());
  return value == nullptr ? "" : value;
}

void set_environment_variable(const std::string& name, const std::string& value) {
  setenv(name.c_str(), value.c_str(), 1);
}

Strings environment_names() {
  Strings names;
  for (char** entry = environ; *entry != nullptr; ++entry) {
    const std::string_view text(*entry);
    names.emplace_back(text.substr(0, text.find('=')));
  }
  return names;
}

Strings split_path_list(const std::string& list) { return split(list, ":;"); }

fs::path find_program(const std::string& name) {
  const auto runnable = [](const fs::path& path) { return is_file(path) && is_executable(path); };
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

fs::path user_cache_root() {
  if (const auto named = environment_variable("XDG_CACHE_HOME"); !named.empty()) return named;
  const fs::path home = environment_variable("HOME");
  if (home.empty()) return {};
  return home / (own_os() == Os::MacOS ? "Library/Caches" : ".cache");
}

fs::path windows_system_folder() { return {}; }

Os own_os() {
#ifdef __APPLE__
  return Os::MacOS;
#else
  return Os::Linux;
#endif
}

Arch own_arch() {
#ifdef __aarch64__
  return Arch::Arm64;
#else
  return Arch::X86_64;
#endif
}

std::uint64_t own_process_id() { return getpid(); }

bool may_have_gpu() {
  return own_os() == Os::MacOS || fs::exists("/dev/nvidiactl") || fs::exists("/dev/dxg");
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

std::uint64_t free_memory() {
#ifdef __linux__
  std::uint64_t bytes =
      1024 *
      std::strtoull(between(read_if_present("/proc/meminfo"), "MemAvailable:", "kB").c_str(), nullptr, 10);
  bytes = std::min(
      bytes, cgroup_free_memory("/sys/fs/cgroup", read_if_present("/proc/self/cgroup")).value_or(bytes));
#else
  // macOS compresses what is in the way, so it has no such figure.
  std::uint64_t bytes = static_cast<std::uint64_t>(sysconf(_SC_PHYS_PAGES)) *
                        static_cast<std::uint64_t>(sysconf(_SC_PAGESIZE)) / 2;
#endif
  for (const auto resource : {RLIMIT_AS, RLIMIT_DATA}) {
    // libtorch's own mappings count against these.
    if (rlimit limit{}; getrlimit(resource, &limit) == 0)
      bytes = std::min<std::uint64_t>(bytes, limit.rlim_cur / 2);
  }
  return bytes;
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
