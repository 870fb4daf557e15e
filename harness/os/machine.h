#pragma once

// This process's surroundings.

#include "harness/model/platform.h"
#include "harness/os/files.h"

namespace vt {

// Without the program's name, and in UTF-8.
Strings program_arguments(int count, char** narrow);
std::string environment_variable(const std::string& name);
Strings environment_names();
// For this process and its children. No other thread may be running.
void set_environment_variable(const std::string& name, const std::string& value);
// The folders in a value such as PATH's.
Strings split_path_list(const std::string& list);
// The full path of a program on PATH, or "".
fs::path find_program(const std::string& name);
fs::path own_executable();
// TMPDIR, or /tmp.
fs::path temporary_root();
// Where a user's caches go, or nothing without a home.
fs::path user_cache_root();
// System32, or nothing on another system.
fs::path windows_system_folder();
Os own_os();
Arch own_arch();
std::uint64_t own_process_id();
bool may_have_gpu();
int usable_cores();
// In bytes: what can be taken without swapping or passing a limit.
std::uint64_t free_memory();
// In bytes, for this process and its children.
std::uint64_t stack_limit();
// Whether an allocation of a reasonable size can fail. A cgroup's limit kills instead.
bool allocations_are_limited();

}  // namespace vt
