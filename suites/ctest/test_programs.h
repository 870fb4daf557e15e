#pragma once

#include "harness/toolchain/subject.h"

namespace vt {

// What every test of a run shares.
struct TestContext {
  const Subject& subject;
  const Selection& selection;
  std::set<std::string> features;  // of the loaded build, which say whether it has a device
};

struct TestProgram {
  std::string name;
  Strings argv;  // empty for a test that CTest lists and that was never built
  std::string why_skipped{};
  bool is_beyond_cpu = false;
  // From its CTest properties:
  Strings environment{};
  Strings environment_changes{};  // NAME=OPERATION:VALUE
  std::string working_folder{};
  Strings sets_up{};  // fixtures
  Strings needs_fixtures{};
  double timeout = 0;
  bool has_own_pass_rule = false;  // WILL_FAIL or PASS_REGULAR_EXPRESSION
};

struct TestList {
  std::vector<TestProgram> programs;
  fs::path ctest_folder{};  // where CTest listed them; empty for a plain folder of programs
  Strings notices{};
};

bool is_exe(const fs::path& file);

// From CTest's list in a build folder, or else from a folder of programs. Throws Unverified if
// --tests names no folder.
TestList find_tests(const Subject& subject, const std::string& given_folder);

}  // namespace vt
