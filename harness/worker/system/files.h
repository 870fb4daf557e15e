#pragma once

// The files that the supervisor names in the environment.

#include <filesystem>

namespace vt {

// Empty if the variable is not set.
std::filesystem::path path_in_variable(const char* name);
// A descriptor, or -1.
int open_to_append(const std::filesystem::path& file);

}  // namespace vt
