#pragma once

// A user's TEST, TEST_F, TEST_P and typed tests, as checks.

#include <gtest/gtest.h>

#include "harness/worker/runner/registry.h"

namespace vt {

// Suite.Name, as GoogleTest's filter knows it.
std::string full_name(const testing::TestInfo& test);
// In the order in which GoogleTest runs them.
std::vector<Check> plain_tests();
// After plain_tests(): the names given to declare_needs() that no test has.
std::vector<std::string> needs_without_a_test();

}  // namespace vt
