// Gradients against finite differences of a plain C++ forward pass, and a few steps of training.

#include "suites/worker/tensor/convolution.h"

namespace vt {
namespace {

// Central differences with this step err by step^2 from truncation and by epsilon / step from
// rounding: under 1e-9 even where long double is a double. That is 2^22 ULP of 1.
constexpr Real kStep = 0x1p-17;
constexpr Tolerance kDifferenceTolerance{.ulps = 0x1p22, .floor = 1};

using Reference = std::function<Array(const Array&)>;

void expect_gradient(const Array& point, const std::function<Tensor(const Tensor&)>& forward,
                     const Reference& reference) {
  const Array weights = random_array(reference(point).shape, Float64);
  const auto loss = [&](int64_t index, Real step) {
    Array moved = point;
    moved[index] += step;
    const Array result = reference(moved);
    Real sum = 0;
    for (int64_t i = 0; i < result.size(); ++i) sum += result.real(i) * weights.real(i);
    return sum;
  };
  Array expected(point.shape);
  for (int64_t i = 0; i < point.size(); ++i) expected[i] = (loss(i, kStep) - loss(i, -kStep)) / (2 * kStep);

  const Tensor x = to_tensor(point, Float64);
  x.require_grad();
  forward(x).backward(to_tensor(weights, Float64));
  expect_close(x.grad(), Float64, expected, kDifferenceTolerance, "its gradient");
}

Array tanh_of(const Array& array) {
  return transformed(array, [](Number x) { return std::tanh(x.real()); });
}

VT_CHECK(.id = "tensor/gradient/elementwise",
         .relies_on =
             "vec/*/div/float64 vec/*/mul/float64 vec/*/sigmoid/float64 vec/*/sin/float64 "
             "vec/*/cos/float64 vec/*/exp/float64") {
  // x is used three times, so three gradients must accumulate.
  expect_gradient(
      random_array({19}, Float64),
      [](const Tensor& x) {
        return op("div.Tensor", op("mul.Tensor", op("sigmoid", x), op("sin", x)), op("exp", x));
      },
      [](const Array& point) {
        return transformed(point, [](Number x) { return std::sin(x.real()) / (std::exp(x.real()) + 1); });
      });
}

VT_CHECK(.id = "tensor/gradient/matmul", .relies_on = "blas/gemm*/float64 vec/*/tanh/float64") {
  const Array weight = random_array({4, 5}, Float64);
  expect_gradient(
      random_array({3, 4}, Float64),
      [&](const Tensor& x) { return op("tanh", op("matmul", x, to_tensor(weight, Float64))); },
      [&](const Array& point) { return tanh_of(product(point, weight)); });
}

VT_CHECK(.id = "tensor/gradient/softmax", .relies_on = "vec/*/exp/float64 vec/*/log/float64") {
  expect_gradient(
      random_array({11}, Float64), [](const Tensor& x) { return op("log_softmax.int", x, 0); },
      [](const Array& point) {
        Real total = 0;
        for (const auto& x : point.values) total += std::exp(x.real());
        return transformed(point, [&](Number x) { return x - std::log(total); });
      });
}

VT_CHECK(.id = "tensor/gradient/convolution", .relies_on = "blas/gemm*/float64") {
  Convolution c({1, 2, 4, 3}, {2, 2, 2, 2}, 1, 0);
  const Array input = c.input;
  expect_gradient(
      input,
      [&](const Tensor& x) {
        return op("conv2d", x, to_tensor(c.weight, Float64), to_tensor(c.bias, Float64));
      },
      [&](const Array& point) {
        c.input = point;
        return c.expected();
      });
}

// Gradient descent on tanh(X W), beside the same steps in plain C++.
VT_CHECK(.id = "tensor/training", .relies_on = "blas/gemm*/float32 vec/*/tanh/float32") {
  constexpr double kRate = 0.5;
  const Array x = random_array({16, 6}, Float32);
  const Array target = random_array({16, 2}, Float32);
  Array expected = random_array({6, 2}, Float32);
  const Tensor weight = to_tensor(expected, Float32);
  weight.require_grad();
  for (int step = 0; step < 5; ++step) {
    const Tensor output = op("tanh", op("mm", to_tensor(x, Float32), weight));
    op("mse_loss", output, to_tensor(target, Float32)).backward(to_tensor(Array({}, {1}), Float32));
    op("sub_.Tensor", op("detach", weight), weight.grad(), kRate);
    op("zero_", weight.grad());

    const Array y = tanh_of(product(x, expected));
    Array slope(y.shape);
    for (int64_t i = 0; i < y.size(); ++i) {
      slope[i] = 2 * (y.real(i) - target.real(i)) * (1 - y.real(i) * y.real(i)) / static_cast<Real>(y.size());
    }
    expected = sum_of(1, expected, -kRate, product(transpose(x), slope));
  }
  // Each of the five steps rounds the weights once and adds a small gradient.
  expect_close(weight, Float32, expected, {.ulps = 16, .floor = 1}, "the weights after five steps");
}

}  // namespace
}  // namespace vt
