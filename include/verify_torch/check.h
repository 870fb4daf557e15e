#pragma once

// For a file of your own checks and kernels, given with --checks or CHECKS. It is compiled against
// the libtorch under test, so it may include any of libtorch's headers.
//
//   VT_CHECK(.id = "my-op", .needs = "avx512") { EXPECT_EQ(...); }
//
//   TEST(Suite, Name) { ... }
//   VT_NEEDS(Suite, Name, "mps");
//
//   VT_KERNEL(.id = "my-op", .flops = 1e6) { auto x = at::rand({1000}); return [x] { x.exp(); }; }
//
// These macros are the stable interface. The rest of what this header brings in may change.

#include <gtest/gtest.h>

#include "harness/worker/runner/check.h"
#include "harness/worker/runner/kernel.h"

#define VT_NEEDS(suite, name, needs) \
  static const bool vt_needs_##suite##_##name = vt::declare_needs(#suite "." #name, needs)
