// The benchmark kernels of one operator. Most take 0.1 to 1 ms, so that a slice holds several calls.
// Results go to tensors made beforehand where the operator allows it, to keep the kernel's
// page faults out of the time.

#include "harness/worker/runner/kernel.h"
#include "suites/worker/suite.h"

namespace vt {
namespace {

// 512 kB: past ATen's grain size, so that threads are used.
constexpr int64_t kElements = 131072;
constexpr double kBytes = 4.0 * kElements;
// Larger than any core's private cache.
constexpr int64_t kStreamElements = 1048576;
constexpr double kStreamBytes = 4.0 * kStreamElements;

Tensor uniform(const Ints& shape, DType dtype = Float32) { return op("to.dtype", op("rand", shape), dtype); }
Tensor halves(const Ints& shape) { return op("full", shape, 0.5); }

constexpr int64_t kSmallGemm = 32;  // too small to share among threads

void add_gemm(DType dtype, int64_t size) {
  add_kernel(
      {.id = "gemm/" + name_of(dtype) + '/' + std::to_string(size),
       .flops = 2 * std::pow(size, 3),
       .threaded = size > kSmallGemm},
      [=] {
        const Ints shape{size, size};
        return prepare_call("mm.out", {uniform(shape, dtype), uniform(shape, dtype), uniform(shape, dtype)});
      });
}

VT_CHECK_TABLE {
  for (const DType dtype : kWideFloatTypes) {
    add_gemm(dtype, kSmallGemm);
    add_gemm(dtype, 256);
  }
  // Without a bfloat16 unit, PyTorch's own loop is a hundred times slower than BLAS.
  add_gemm(BFloat16, kSmallGemm);
  add_gemm(BFloat16, 96);
  for (const std::string name : {"exp", "tanh"}) {
    add_kernel({.id = name + "/float32", .bytes = 2 * kBytes}, [=] {
      return prepare_call(name + ".out", {uniform({kElements}), halves({kElements})});
    });
  }
}

VT_KERNEL(.id = "bmm/float32", .flops = 2.0 * 16 * 64 * 64 * 64) {
  const Ints shape{16, 64, 64};
  return prepare_call("bmm.out", {uniform(shape), uniform(shape), halves(shape)});
}

VT_KERNEL(.id = "convolution/float32", .flops = 2.0 * 2 * 32 * 22 * 22 * 32 * 9) {
  return prepare_call("conv2d", {uniform({2, 32, 24, 24}), uniform({32, 32, 3, 3})});
}

VT_KERNEL(.id = "attention/float32", .flops = 4.0 * 4 * 96 * 96 * 32) {
  const Ints shape{1, 4, 96, 32};
  const bool is_public = has_operator("scaled_dot_product_attention");
  return prepare_call(is_public ? "scaled_dot_product_attention" : "_scaled_dot_product_attention",
                      {uniform(shape), uniform(shape), uniform(shape)});
}

VT_KERNEL(.id = "add/float32", .bytes = 3 * kBytes) {
  return prepare_call("add.out",
                      {halves({kElements}), halves({kElements}), named("out", halves({kElements}))});
}

VT_KERNEL(.id = "sum/float32", .bytes = kBytes) { return prepare_call("sum", {uniform({kElements})}); }

VT_KERNEL(.id = "softmax/float32", .bytes = 2 * kBytes) {
  return prepare_call("_softmax.out", {uniform({256, 512}), 1, false, halves({256, 512})});
}

VT_KERNEL(.id = "layer-norm/float32", .bytes = 2 * kBytes) {
  return prepare_call("layer_norm", {uniform({256, 512}), Ints{512}});
}

VT_KERNEL(.id = "copy/float32", .bytes = 2 * kStreamBytes) {
  return prepare_call("copy_", {halves({kStreamElements}), halves({kStreamElements})});
}

VT_KERNEL(.id = "transpose/float32", .bytes = 2 * 4.0 * 360 * 360) {
  return prepare_call("copy_", {halves({360, 360}), op("t", halves({360, 360}))});
}

VT_KERNEL(.id = "sort/float32") { return prepare_call("sort", {uniform({16, 512})}); }

VT_KERNEL(.id = "svd/float64", .needs = "lapack", .threaded = false) {
  return prepare_call("linalg_svd", {uniform({48, 48}, Float64)});
}

// By the usual count of 5 n log2(n).
VT_KERNEL(.id = "fft/complex64", .flops = 16 * 5.0 * 1024 * 10) {
  return prepare_call("fft_fft", {uniform({16, 1024}, Complex64)});
}

// The bridge's own work is much of this, so only one bridge runs it.
VT_KERNEL(.id = "operator-overhead", .needs = "compiled-bridge", .threaded = false) {
  return prepare_call("add.Tensor", {halves({1}), halves({1})});
}

}  // namespace
}  // namespace vt
