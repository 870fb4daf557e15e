#pragma once

// What differs where the tests are Windows programs.

#include "harness/supervisor/death.h"
#include "suites/ctest/test_programs.h"

namespace vt {

// Why the program would test another build than the subject, or "".
std::string why_it_loads_another_build(const TestProgram& program, const Subject& subject);

// Linux sees only the last byte of a Windows status, so a crash is known from what Wine prints.
Death with_crash_seen_by_wine(Death death);

// The program's result, if it ended for lack of a DLL or of a function in one.
std::optional<Result> explain_missing_import(const TestProgram& program, const Death& death,
                                             const Subject& subject);

// Also where GoogleTest caught the exception that Wine raises for it.
bool called_what_wine_lacks(const std::string& message);

}  // namespace vt
