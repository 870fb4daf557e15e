#pragma once

#include "harness/os/files.h"

namespace vt {

// The limit that the cgroup files below `root` set, in cores, for a process whose
// /proc/self/cgroup reads `membership`.
std::optional<int> cgroup_core_limit(const fs::path& root, const std::string& membership);
// The same for the bytes of memory that are left.
std::optional<std::uint64_t> cgroup_free_memory(const fs::path& root, const std::string& membership);

}  // namespace vt
