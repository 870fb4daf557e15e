// Benchmark kernels at the size of real work. Each has megabytes of data, more than a core's own caches
// hold, and takes some milliseconds. The two that are made of products run only on all threads: a
// kernel on one thread is also counted, and Valgrind would need minutes for them.

#include "harness/worker/runner/kernel.h"
#include "suites/worker/suite.h"

namespace vt {
namespace {

// Small and centred, as trained weights are.
Tensor weights(const Ints& shape) { return op("mul.Scalar", op("randn", shape), 0.02); }

constexpr int64_t kTokens = 128;
constexpr int64_t kHeads = 8;
constexpr int64_t kWidth = 64 * kHeads;

// One layer of the original Transformer's encoder, with its 12 MB of weights.
VT_KERNEL(.id = "transformer-block/float32", .flops = 2.0 * kTokens * kWidth * (12 * kWidth + 2 * kTokens),
          .serial = false) {
  return [input = op("randn", Ints{kTokens, kWidth}), project = weights({3 * kWidth, kWidth}),
          merge = weights({kWidth, kWidth}), widen = weights({4 * kWidth, kWidth}),
          narrow = weights({kWidth, 4 * kWidth})] {
    const auto normalised = [](const Tensor& tokens) { return op("layer_norm", tokens, Ints{kWidth}); };
    const Tensor projected = op("view", op("linear", input, project), Ints{kTokens, 3, kHeads, -1});
    const Tensors parts = outputs("unbind.int", op("permute", projected, Ints{1, 2, 0, 3}));
    const Tensor scores = op("mul.Scalar", op("matmul", parts[0], op("mT", parts[1])), 0.125);
    const Tensor heads = op("matmul", op("softmax.int", scores, -1), parts[2]);
    const Tensor attended = op("reshape", op("transpose.int", heads, 0, 1), Ints{kTokens, kWidth});
    const Tensor middle = normalised(op("add.Tensor", input, op("linear", attended, merge)));
    normalised(op("add.Tensor", middle, op("linear", op("gelu", op("linear", middle, widen)), narrow)));
  };
}

// A residual block of ResNet-18's first stage.
VT_KERNEL(.id = "convolution-block/float32", .flops = 2 * 2.0 * 64 * 56 * 56 * 64 * 9, .serial = false) {
  return [input = op("randn", Ints{1, 64, 56, 56}), filters = weights({64, 64, 3, 3}), means = weights({64}),
          ones = op("ones", Ints{64})] {
    const auto layer = [&](const Tensor& maps) {
      const Tensor filtered = op("conv2d", maps, filters, None{}, Ints{1, 1}, Ints{1, 1});
      return op("batch_norm", filtered, ones, means, means, ones, false, 0.1, 1e-5, false);
    };
    op("relu_", op("add_.Tensor", layer(op("relu_", layer(input))), input));
  };
}

constexpr int64_t kParameters = 2'000'000;

// Adam, operator by operator as torch.optim does it on the CPU. Its passes touch 18 arrays in all.
VT_KERNEL(.id = "optimiser-step/float32", .bytes = 18 * 4.0 * kParameters) {
  const Ints shape{kParameters};
  return [parameters = op("full", shape, 0.5), gradient = op("full", shape, 0.01), mean = op("zeros", shape),
          square = op("zeros", shape)] {
    op("lerp_.Scalar", mean, gradient, 0.1);
    op("addcmul_", op("mul_.Scalar", square, 0.999), gradient, gradient, named("value", 0.001));
    op("addcdiv_", parameters, mean, op("add_.Scalar", op("sqrt", square), 1e-8), named("value", -1e-3));
  };
}

// A step of a U-Net's decoder, which doubles each side of its feature maps.
VT_KERNEL(.id = "upsample-bilinear/float32", .bytes = 5 * 4.0 * 64 * 64 * 64) {
  return prepare_call("upsample_bilinear2d", {op("rand", Ints{1, 64, 64, 64}), Ints{128, 128}, false});
}

}  // namespace
}  // namespace vt
