// Checks and a kernel of your own: verify-torch --checks my_checks.cpp

#include <ATen/core/Tensor.h>
#include <ATen/ops/ones.h>
#include <verify_torch/check.h>

VT_CHECK(.id = "triangle") { EXPECT_EQ(at::ones({4, 4}).tril().sum().item<float>(), 10); }

VT_CHECK(.id = "on-the-gpu", .needs = "mps") { EXPECT_EQ(at::ones({4}).to(at::kMPS).sum().item<float>(), 4); }

// A plain GoogleTest test is a check too.
TEST(Wide, Sigmoid) { EXPECT_NEAR(at::ones({64}).sigmoid().mean().item<float>(), 0.7310586, 1e-6); }
VT_NEEDS(Wide, Sigmoid, "avx512");

VT_KERNEL(.id = "cumsum", .bytes = 2 * 4 * 65536) {
  return [x = at::ones({65536})] { x.cumsum(0); };
}
