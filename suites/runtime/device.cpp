// One body of checks for MPS and CUDA: the same operators on the device and on the CPU.

#include <cstdlib>

#include "suites/runtime/suite.h"

namespace vt {
namespace {

// Metal's fast transcendental functions and CUDA's sums stay within a few ULP of 1. Products take
// small whole numbers, which TF32 holds exactly.
constexpr Tolerance kDeviceTolerance{.ulps = 64, .floor = 1};

struct DeviceCase {
  const char* name;
  Ints shape;
  bool whole_numbers;
  Tensor (*compute)(const Tensor&);
};

Tensor gradient_of_square(const Tensor& input) {
  const Tensor x = op("detach", input);
  x.require_grad();
  op("mul.Tensor", x, x).backward(op("ones_like", input));
  return x.grad();
}

#define VT_OF_TENSOR(formula) [](const Tensor& x) { return formula; }
const std::vector<DeviceCase> kDeviceCases{
    {"copy", {37, 29}, false, VT_OF_TENSOR(op("contiguous", op("t", x)))},
    {"arithmetic", {1031}, false, VT_OF_TENSOR(op("addcmul", x, x, op("add.Scalar", x, 1)))},
    {"maths", {1031}, false, VT_OF_TENSOR(op("tanh", op("exp", op("sin", x))))},
    {"cast", {1031}, true, VT_OF_TENSOR(op("to.dtype", op("to.dtype", x, Float16), Int32))},
    {"compare", {1031}, false, VT_OF_TENSOR(op("gt.Scalar", x, 0))},
    {"broadcast", {37, 1}, false, VT_OF_TENSOR(op("mul.Tensor", x, op("t", x)))},
    {"sum", {37, 129}, true, VT_OF_TENSOR(op("sum.dim_IntList", x, Ints{1}))},
    {"indexing", {37, 29}, false, VT_OF_TENSOR(op("index_select", x, 1, op("argmax", x, 1)))},
    {"sort", {257}, false, VT_OF_TENSOR(op("sort", x))},
    {"softmax", {7, 129}, false, VT_OF_TENSOR(op("softmax.int", x, 1))},
    {"layer-norm", {7, 129}, false, VT_OF_TENSOR(op("layer_norm", x, Ints{129}))},
    {"matmul", {67, 45}, true, VT_OF_TENSOR(op("mm", x, op("t", x)))},
    {"convolution", {4, 3, 2, 2}, true, VT_OF_TENSOR(op("conv2d", op("repeat", x, Ints{1, 1, 4, 3}), x))},
    {"gradient", {129}, false, gradient_of_square},
    {"zero-dim", {}, false, VT_OF_TENSOR(op("sum", op("mul.Tensor", x, x)))},
    {"empty", {0, 3}, false, VT_OF_TENSOR(op("sum.dim_IntList", op("neg", x), Ints{0}))},
};
#undef VT_OF_TENSOR

Tensor copied_to(const Tensor& tensor, const std::string& device) {
  return op("_to_copy", tensor, named("device", device.c_str()));
}

// Hosted Mac runners report an MPS device that cannot give 256 bytes. That is no fault of the build.
void skip_unless_it_allocates(const std::string& device) {
  try {
    op("empty.memory_format", Ints{64}, named("device", device.c_str()));
  } catch (const std::exception& error) {
    const std::string cause = error.what();
    skip("the device claims to be there but cannot allocate: " + cause.substr(0, cause.find('\n')));
  }
}

void check_on_device(const DeviceCase& row, const std::string& device) {
  skip_unless_it_allocates(device);
  const Array values =
      row.whole_numbers ? random_integers(row.shape, -4, 4) : random_array(row.shape, Float32);
  const Tensor input = to_tensor(values, Float32);
  const Tensor expected = row.compute(input);
  try {
    const Tensor actual = row.compute(copied_to(input, device));
    const std::string computed_by = libtorch::last_call();
    expect_that(actual.device() == device, computed_by + " left its result on " + actual.device());
    expect_close(copied_to(actual, "cpu"), expected.dtype(), to_array(expected), kDeviceTolerance,
                 "after " + computed_by + " on " + device);
  } catch (const TorchError& error) {
    if (error.kind != TorchError::Kind::NotImplemented) throw;
    skip("not implemented on " + device + ": " + libtorch::last_call());
  }
}

VT_CHECK_TABLE {
  for (const std::string suite : {"mps", "cuda"}) {
    for (const auto& row : kDeviceCases) {
      add_check({.id = suite + '/' + row.name, .needs = suite},
                [&row, suite] { check_on_device(row, suite); });
    }
  }
  // Lets a machine with no GPU test this file. It is filed under `tensor`, so no device passes.
  if (std::getenv("VERIFY_TORCH_DEVICE_CHECKS_ON_CPU") == nullptr) return;
  for (const auto& row : kDeviceCases) {
    add_check({.id = std::string("tensor/device/") + row.name}, [&row] { check_on_device(row, "cpu"); });
  }
}

}  // namespace
}  // namespace vt
