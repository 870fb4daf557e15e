#pragma once

// The libraries in this process.

#include <filesystem>
#include <string>
#include <vector>

namespace vt {

std::vector<std::string> loaded_libraries();
// "" if it is loaded now, and else why not.
std::string load_library(const std::filesystem::path& file);
// The definition that is in force, or null.
void* find_symbol(const char* name);
// The one that a loaded library offers, or null.
void* find_symbol_in(const std::string& library, const char* name);
// The file that holds the address, or "".
std::string file_of(const void* address);

}  // namespace vt
