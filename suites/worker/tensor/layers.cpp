// Convolution, pooling, normalisation and attention.

#include "suites/worker/tensor/convolution.h"

namespace vt {
namespace {

// Winograd's algorithm, which Arm builds choose for 3 x 3 kernels, divides by 6 and 24 on the way,
// and errs by a few ULP of the largest sums (about 256 here).
constexpr Tolerance kConvolutionTolerance{.ulps = 16, .floor = 256};
// A mean, a variance or a softmax over some dozens of terms, then two or three more steps.
constexpr Tolerance kLayerTolerance{.ulps = 32, .floor = 1};

Tensor channels_last(const Array& image, DType dtype) {
  const Ints& s = image.shape;
  return to_strided_tensor(image, dtype, {s[1] * s[2] * s[3], 1, s[3] * s[1], s[1]}, 0);
}

void check_convolution(DType dtype) {
  // Plain, strided and grouped, depthwise, pointwise.
  for (const Convolution& c :
       {Convolution({2, 3, 7, 6}, {5, 3, 3, 3}, 1, 1), Convolution({2, 4, 9, 8}, {6, 2, 3, 2}, 2, 0),
        Convolution({2, 8, 5, 5}, {8, 1, 3, 3}, 1, 1), Convolution({1, 17, 4, 5}, {9, 17, 1, 1}, 1, 0)}) {
    const Array expected = c.expected();
    for (const Tensor& input : {to_tensor(c.input, dtype), channels_last(c.input, dtype)}) {
      expect_close(op("conv2d", input, to_tensor(c.weight, dtype), to_tensor(c.bias, dtype), c.stride,
                      c.padding, Ints{1, 1}, c.groups),
                   dtype, expected, kConvolutionTolerance, "strides " + to_text(input.strides()));
    }
  }
}

void check_pooling(DType dtype) {
  const Array image = random_integers({2, 19, 6, 8}, -50, 50);
  const auto pooled = [&](Real (*combine)(std::initializer_list<Real>)) {
    return tabulate({2, 19, 3, 4}, [&](const Ints& i) {
      const auto pixel = [&](int dy, int dx) { return image.at({i[0], i[1], 2 * i[2] + dy, 2 * i[3] + dx}); };
      return combine({pixel(0, 0), pixel(0, 1), pixel(1, 0), pixel(1, 1)});
    });
  };
  const Array largest = pooled([](std::initializer_list<Real> window) { return std::max(window); });
  const Array mean = pooled([](std::initializer_list<Real> window) {
    Real sum = 0;
    for (const Real value : window) sum += value;
    return sum / 4;
  });
  for (const Tensor& input : {to_tensor(image, dtype), channels_last(image, dtype)}) {
    expect_exact(op("max_pool2d", input, Ints{2, 2}), dtype, largest);
    expect_exact(op("avg_pool2d", input, Ints{2, 2}), dtype, mean);
    expect_exact(op("adaptive_avg_pool2d", input, Ints{3, 4}), dtype, mean);
  }
}

constexpr double kVarianceEpsilon = 0x1p-16;

Array standardised_rows(const Array& matrix) {
  Array result = matrix;
  const auto count = static_cast<Real>(matrix.shape[1]);
  for (int64_t row = 0; row < matrix.shape[0]; ++row) {
    Real mean = 0;
    Real variance = 0;
    for (int64_t j = 0; j < matrix.shape[1]; ++j) mean += matrix.at({row, j}) / count;
    for (int64_t j = 0; j < matrix.shape[1]; ++j) variance += std::norm(matrix.at(row, j) - mean) / count;
    for (int64_t j = 0; j < matrix.shape[1]; ++j) {
      result.at(row, j) = (matrix.at(row, j) - mean) / std::sqrt(variance + kVarianceEpsilon);
    }
  }
  return result;
}

void check_normalisation(DType dtype) {
  const Array matrix = random_array({6, 75}, dtype);
  const Array expected = standardised_rows(matrix);
  const Tensor x = to_tensor(matrix, dtype);
  const Array gain = random_array({75}, dtype);
  expect_close(op("layer_norm", x, Ints{75}, to_tensor(gain, dtype), None{}, kVarianceEpsilon), dtype,
               tabulate(matrix.shape, [&](const Ints& i) { return expected.at(i[0], i[1]) * gain[i[1]]; }),
               kLayerTolerance);
  const Ints grouped{2, 9, 25};
  expect_close(
      op("group_norm", to_tensor(reshaped(matrix, grouped), dtype), 3, None{}, None{}, kVarianceEpsilon),
      dtype, reshaped(expected, grouped), kLayerTolerance);
  expect_close(op("batch_norm", to_tensor(transpose(matrix), dtype), None{}, None{}, None{}, None{}, true,
                  0.1, kVarianceEpsilon, false),
               dtype, transpose(expected), kLayerTolerance);
}

Array attended(const Array& query, const Array& key, const Array& value, bool causal) {
  Array weights = product(query, transpose(key));
  for (int64_t i = 0; i < weights.shape[0]; ++i) {
    Real total = 0;
    for (int64_t j = 0; j < weights.shape[1]; ++j) {
      const Real score = weights.at({i, j}) / std::sqrt(static_cast<Real>(query.shape[1]));
      weights.at(i, j) = causal && j > i ? 0 : std::exp(score);
      total += weights.at({i, j});
    }
    for (int64_t j = 0; j < weights.shape[1]; ++j) weights.at(i, j) /= total;
  }
  return product(weights, value);
}

void check_attention(DType dtype) {
  const Ints shape{37, 16};
  const Array query = random_array(shape, dtype);
  const Array key = random_array(shape, dtype);
  const Array value = random_array(shape, dtype);
  const Ints batched{1, 1, 37, 16};
  const auto tensor = [&](const Array& array) { return to_tensor(reshaped(array, batched), dtype); };
  const bool is_public = has_operator("scaled_dot_product_attention");  // since 2.0
  for (const bool causal : {false, true}) {
    const Tensor actual = op(is_public ? "scaled_dot_product_attention" : "_scaled_dot_product_attention",
                             tensor(query), tensor(key), tensor(value), named("is_causal", causal));
    expect_close(actual, dtype, reshaped(attended(query, key, value, causal), batched), kLayerTolerance,
                 causal ? "causal" : "");
  }
}

VT_CHECK_TABLE {
  add_for_each(kWideFloatTypes, {.id = "tensor/convolution", .relies_on = "blas/gemm*/@"}, check_convolution);
  add_for_each(kWideFloatTypes, {.id = "tensor/pooling"}, check_pooling);
  add_for_each(kWideFloatTypes, {.id = "tensor/normalisation"}, check_normalisation);
  add_for_each(kWideFloatTypes, {.id = "tensor/attention", .relies_on = "blas/gemm*/@ vec/*/exp/@"},
               check_attention);
}

VT_CHECK(.id = "tensor/onednn", .needs = "onednn", .relies_on = "blas/gemm*/float32",
         .fix =
             "oneDNN and PyTorch's own kernels disagree, or oneDNN cannot run. Build against the oneDNN "
             "version in third_party/ideep, or with USE_MKLDNN=0.") {
  const Convolution c({2, 8, 9, 7}, {16, 8, 3, 3}, 1, 1);
  const Array expected = c.expected();
  const Tensor input = to_tensor(c.input, Float32);
  const Tensor weight = to_tensor(c.weight, Float32);
  const Tensor bias = to_tensor(c.bias, Float32);
  expect_close(op("thnn_conv2d", input, weight, Ints{3, 3}, bias, c.stride, c.padding), Float32, expected,
               kConvolutionTolerance, "the native path");
  expect_close(op("mkldnn_convolution", input, weight, bias, c.padding, c.stride, Ints{1, 1}, 1), Float32,
               expected, kConvolutionTolerance);
  expect_exact(op("to_dense", op("relu", op("to_mkldnn", input))), Float32,
               transformed(c.input, [](Number x) { return std::max(x.real(), Real{0}); }),
               "after oneDNN's relu");
}

}  // namespace
}  // namespace vt
