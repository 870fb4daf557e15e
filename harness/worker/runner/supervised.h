#pragma once

// Running checks for the supervisor, which names them and reads the events.

#include "harness/worker/runner/check_test.h"

namespace vt {

// The supervisor blames the build for nothing that happens in the prebuilt bridge's self-test.
void test_bridge();
[[noreturn]] void give_up_on_bridge(const std::string& why);

// GoogleTest's plain tests, and then the registered checks.
std::vector<Check> catalogue();
// Runs the named checks in that order, and sends an event before and after each.
void run_checks(const std::vector<std::string>& ids, RunSettings& settings);
// In the process that GoogleTest started for a death test, runs that test and returns the exit status.
int run_death_test(RunSettings& settings);

}  // namespace vt
