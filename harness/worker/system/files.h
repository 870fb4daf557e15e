#pragma once

// The files that the supervisor names in the environment, and standard output.

#include <filesystem>
#include <functional>

namespace vt {

// Empty if the variable is not set.
std::filesystem::path path_in_variable(const char* name);
// A descriptor, or -1.
int open_to_append(const std::filesystem::path& file);
// The first few lines that the libraries print meanwhile, where they can be had.
std::string standard_output_of(const std::function<void()>& action);

}  // namespace vt
