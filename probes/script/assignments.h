#pragma once

// Reads what a build script sets. Nothing is executed, so a value is certain only where it is plain,
// unconditional and not contradicted. Every other mention of a key comes back with a doubt.

#include <functional>

#include "harness/os/files.h"

namespace vt {

struct Assignment {
  std::string name;
  std::string value;     // empty when the variable is unset
  std::string source{};  // "build.sh:14"
  std::string doubt{};   // why the value cannot be known by reading
};
using Assignments = std::vector<Assignment>;

struct ScriptContext {
  // The key that a variable or CMake definition sets, or "" if it is of no interest.
  std::function<std::string(const std::string& name)> key_of;
  // The text of a file that the script reads in. Throws if it cannot be had.
  std::function<std::string(const fs::path&)> read_text;
  Assignments inherited{};  // the variables that are set when the script starts
};

struct ScriptFacts {
  Assignments settings;  // one for each key that the script names, under that key
  Strings unread_files;  // "common.inc (build.sh:3)"
};

// The file's name and first line tell its language.
ScriptFacts read_script(const std::string& text, const fs::path& file, const ScriptContext& context);

// The assignment itself and, if it is to CMAKE_ARGS, each -DNAME=VALUE in it.
Assignments with_cmake_definitions(const Assignment& assignment);

}  // namespace vt
