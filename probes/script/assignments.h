#pragma once

// Reads the variables that a shell script, .env, .bat, PowerShell script or CMakeCache.txt sets.
// Nothing is executed.

#include "harness/model/text.h"

namespace vt {

struct Assignment {
  std::string name;
  std::string value;  // empty when the variable is unset
  int line = 0;
  std::string doubt{};  // why the value cannot be known by reading
};

// In the file's order. CMake's -DNAME=VALUE arguments count too.
std::vector<Assignment> read_assignments(const std::string& text, const std::string& file_name);

}  // namespace vt
