#pragma once

// This process's surroundings.

#include "harness/os/files.h"

namespace vt {

std::string environment_variable(const std::string& name);
Strings environment_names();
// The full path of a program on PATH, or "".
fs::path find_program(const std::string& name);
fs::path own_executable();
// TMPDIR, or /tmp.
fs::path temporary_root();
int usable_cores();
// In bytes, for this process and its children.
std::uint64_t stack_limit();
// Whether an allocation of a reasonable size can fail. A cgroup's limit kills instead.
bool allocations_are_limited();
// The limit that the cgroup files below `root` set, in cores, for a process whose
// /proc/self/cgroup reads `membership`.
std::optional<int> cgroup_core_limit(const fs::path& root, const std::string& membership);

}  // namespace vt
