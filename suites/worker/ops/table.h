#pragma once

// The cases of the files in cases/, sorted into checks.

#include <span>
#include "harness/cases/case_file.h"
#include "harness/worker/runner/check.h"

namespace vt::ops {

struct CaseFile {
  const char* name;
  const char* text;
};
// CMake writes this function.
std::span<const CaseFile> built_in_case_files();

struct Case {
  const cases::Row& row;
  const std::string& program;
  Place place;
};

// The cases of one operator, from any files, are one check on each device. So are those with one `check=`.
struct Operator {
  std::string name;
  std::string id;  // of its check on the CPU
  std::vector<Case> cases{};
};

}  // namespace vt::ops
