#pragma once

// What differs where the tests are Windows programs.

#include <list>

#include "suites/ctest/test_record.h"

namespace vt {

// Those that are damaged or not there, and those that may load another build's DLLs.
void give_up_unfit_windows_tests(std::list<TestRecord>& records, const Subject& subject);

// Linux sees only the last byte of a Windows status, so a crash is known from what Wine prints.
Death with_crash_seen_by_wine(Death death);

// The program's result, if Wine could not open it, or it ended for lack of a DLL or of a function in one.
std::optional<Observation> explain_failed_start(const TestProgram& program, const Death& death,
                                                const Subject& subject);

// Also where GoogleTest caught the exception that Wine raises for it.
bool called_what_wine_lacks(const std::string& message);

}  // namespace vt
