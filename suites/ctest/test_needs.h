#pragma once

// What a test needs of the host, as far as its name says.

#include "suites/ctest/test_programs.h"

namespace vt {

// Marks the programs that are named for an instruction set which this CPU lacks, and the tests that
// need a fixture of theirs.
void skip_what_cpu_lacks(std::vector<TestProgram>& programs, const Host& host);
// "cuda" or "mps" for a case that is about that device. Upstream's return early without one.
std::string device_of(const std::string& program, const std::string& test_case);
bool says_no_device(const std::string& message);

}  // namespace vt
