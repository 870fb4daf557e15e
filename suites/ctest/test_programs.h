#pragma once

#include "harness/run/subject.h"

namespace vt {

struct TestProgram {
  std::string name;
  Strings argv;
  fs::path folder{};
  Environment environment{};
  bool disabled = false;
  bool will_fail = false;
  int skip_status = -1;
};

// From CTest's list in a build folder, or else from a folder of programs. Benchmarks are left out.
// Throws Unverified if --tests names no folder.
std::vector<TestProgram> find_test_programs(const Subject& subject);

}  // namespace vt
