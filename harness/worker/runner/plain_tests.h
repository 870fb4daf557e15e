#pragma once

// A user's TEST, TEST_F, TEST_P and typed tests, as checks.

#include <gtest/gtest.h>

#include "harness/worker/runner/check.h"

namespace vt {

// Suite.Name, as GoogleTest's filter knows it.
std::string full_name(const testing::TestInfo& test);
// In the order in which GoogleTest runs them.
std::vector<Check> plain_tests();

}  // namespace vt
