// One body of checks for MPS and CUDA: the same operators on the device and on the CPU.

#include <cstdlib>

#include "harness/protocol/evidence_keys.h"
#include "harness/worker/runner/source_version.h"
#include "suites/worker/ops/errors.h"
#include "suites/worker/suite.h"

namespace vt {
namespace {

// Metal's fast transcendental functions and CUDA's sums stay within a few ULP of 1. Products take
// small whole numbers, which TF32 holds exactly.
constexpr Tolerance kDeviceTolerance{.ulps = 64, .floor = 1};

enum class Inputs { Fractions, WholeNumbers };

struct DeviceCase {
  const char* name;
  Ints shape;
  Inputs inputs;
  Tensor (*compute)(const Tensor&);
  bool needs_mps_of_2_0 = false;  // CUDA has always had all of these, and MPS the others
};

Tensor gradient_of_square(const Tensor& input) {
  const Tensor x = op("detach", input);
  x.require_grad();
  op("mul.Tensor", x, x).backward(op("ones_like", input));
  return x.grad();
}

#define VT_OF_TENSOR(formula) [](const Tensor& x) { return formula; }
const std::vector<DeviceCase> kDeviceCases{
    {"copy", {37, 29}, Inputs::Fractions, VT_OF_TENSOR(op("contiguous", op("t", x)))},
    {"arithmetic", {1031}, Inputs::Fractions, VT_OF_TENSOR(op("addcmul", x, x, op("add.Scalar", x, 1)))},
    {"maths", {1031}, Inputs::Fractions, VT_OF_TENSOR(op("tanh", op("exp", op("sin", x))))},
    {"cast", {1031}, Inputs::WholeNumbers, VT_OF_TENSOR(op("to.dtype", op("to.dtype", x, Float16), Int32))},
    {"compare", {1031}, Inputs::Fractions, VT_OF_TENSOR(op("gt.Scalar", x, 0))},
    {"broadcast", {37, 1}, Inputs::Fractions, VT_OF_TENSOR(op("mul.Tensor", x, op("t", x)))},
    {"sum", {37, 129}, Inputs::WholeNumbers, VT_OF_TENSOR(op("sum.dim_IntList", x, Ints{1}))},
    {"indexing", {37, 29}, Inputs::Fractions, VT_OF_TENSOR(op("index_select", x, 1, op("argmax", x, 1)))},
    {.name = "sort",
     .shape = {257},
     .inputs = Inputs::Fractions,
     .compute = VT_OF_TENSOR(op("sort", x)),
     .needs_mps_of_2_0 = true},
    {"softmax", {7, 129}, Inputs::Fractions, VT_OF_TENSOR(op("softmax.int", x, 1))},
    {"layer-norm", {7, 129}, Inputs::Fractions, VT_OF_TENSOR(op("layer_norm", x, Ints{129}))},
    {"matmul", {67, 45}, Inputs::WholeNumbers, VT_OF_TENSOR(op("mm", x, op("t", x)))},
    {"convolution",
     {4, 3, 2, 2},
     Inputs::WholeNumbers,
     VT_OF_TENSOR(op("conv2d", op("repeat", x, Ints{1, 1, 4, 3}), x))},
    {"gradient", {129}, Inputs::Fractions, gradient_of_square},
    {"zero-dim", {}, Inputs::Fractions, VT_OF_TENSOR(op("sum", op("mul.Tensor", x, x)))},
    {.name = "empty",
     .shape = {0, 3},
     .inputs = Inputs::Fractions,
     .compute = VT_OF_TENSOR(op("sum.dim_IntList", op("neg", x), Ints{0})),
     .needs_mps_of_2_0 = true},
};
#undef VT_OF_TENSOR

Tensor copied_to(const Tensor& tensor, const std::string& device) {
  return op("_to_copy", tensor, named("device", device.c_str()));
}

bool is_missing_operator(const std::exception& error) {
  const auto* torch_error = dynamic_cast<const TorchError*>(&error);
  return torch_error != nullptr && torch_error->kind == TorchError::Kind::NotImplemented;
}

void check_on_device(const DeviceCase& row, const std::string& device) {
  if (device == "mps" && row.needs_mps_of_2_0 && is_before("2.0"))
    skip("MPS does this only from PyTorch 2.0 on");

  try {
    op("empty.memory_format", Ints{64}, named("device", device.c_str()));

    const Array values = row.inputs == Inputs::WholeNumbers ? random_integers(row.shape, -4, 4)
                                                            : random_array(row.shape, Float32);
    const Tensor input = to_tensor(values, Float32);
    const Tensor expected = row.compute(input);
    const Tensor actual = row.compute(copied_to(input, device));
    const std::string computed_by = libtorch::last_call();
    expect_that(actual.device() == device, computed_by + " left its result on " + actual.device());
    expect_close(copied_to(actual, "cpu"), expected.dtype(), to_array(expected), kDeviceTolerance,
                 "after " + computed_by + " on " + device);
  } catch (const std::exception& error) {
    const std::string cause = error.what();
    const std::string summary = cause.substr(0, cause.find('\n'));
    if (is_missing_operator(error))
      fail(libtorch::last_call() + " is missing on " + device +
           ", though every build of this version has it: " + summary);
    // Hosted Mac runners report an MPS device that cannot give 256 bytes, or gives them only once.
    if (ops::is_out_of_device_memory(cause))
      skip("the device claims to be there but cannot allocate: " + summary,
           {{evidence_keys::kDeviceUnusable, ""}});
    fail(libtorch::last_call() + " threw: " + cause);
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
