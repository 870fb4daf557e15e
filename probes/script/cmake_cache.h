#pragma once

#include "probes/script/assignments.h"

namespace vt {

bool is_cmake_cache(const std::string& text, const fs::path& file);
// Its entries, apart from the internal ones: CMake keeps an option that does not apply among those.
Assignments read_cmake_cache(const std::string& text, const fs::path& file);

}  // namespace vt
