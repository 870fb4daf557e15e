// Parts of libtorch that a build can lose without a word.

#include "harness/worker/recorder/recorder.h"
#include "suites/worker/suite.h"

namespace vt {
namespace {

VT_CHECK(.id = "tensor/save-load",
         .fix =
             "The zip container (miniz) or the pickler is broken. Look for another miniz or zlib that "
             "overrides libtorch's own.") {
  for (const DType dtype : {Float32, Complex128, BFloat16, Int64, Bool}) {
    const Array values = random_array({5, 7}, dtype, -100, 100);
    const Tensor transposed = op("t", to_tensor(values, dtype));
    expect_exact(libtorch::load(libtorch::save(transposed)), dtype, transpose(values), "saved and loaded");
  }
}

void expect_error(TorchError::Kind kind, const std::string& words, const std::function<void()>& action) {
  recorder::note_opaque("a call that is meant to throw");
  try {
    action();
  } catch (const TorchError& error) {
    expect_that(error.kind == kind && std::string(error.what()).find(words) != std::string::npos,
                libtorch::last_call() + " threw the wrong error: " + error.what());
    return;
  }
  fail(libtorch::last_call() + " should have thrown, and did not");
}

VT_CHECK(.id = "tensor/exceptions",
         .fix =
             "C++ exceptions do not cross from libtorch to its caller by type. Link libtorch to the shared "
             "C++ "
             "runtime (no -static-libstdc++ or -static-libgcc), and keep RTTI and unwind tables.") {
  const Tensor matrix = to_tensor(counting({2, 3}), Float32);
  expect_error(TorchError::Kind::General, "2x3", [&] { op("mm", matrix, matrix); });
  expect_error(TorchError::Kind::Index, "out of range", [&] { op("select.int", matrix, 0, 5); });
  expect_exact(op("clone", matrix), Float32, counting({2, 3}), "after two errors");
}

VT_CHECK(
        .id = "tensor/torchscript",
        .fix =
            "The TorchScript compiler or its operators are missing. Build without BUILD_LITE_INTERPRETER and "
            "SELECTED_OP_LIST, and link static parts with --whole-archive.") {
  const char* source =
      "def power(x):\n  y = x\n  for i in range(x.size(0)):\n    y = y * x + i\n  return y\n";
  const Tensor result = libtorch::run_script(source, {to_tensor(Array({2}, {2, 3}), Float32)});
  expect_exact(result, Float32, Array({2}, {9, 28}), "in a TorchScript loop");
}

// Inputs keep to 7 bits, as FBGEMM asks, and results fit in 8, so every engine is exact.
void check_quantised_engine(const std::string& engine) {
  const Array input = random_integers({5, 19}, 0, 3);
  const Array weight = random_integers({11, 19}, -2, 2);
  libtorch::use_quantised_engine(engine);
  const Tensor x = op("quantize_per_tensor", to_tensor(input, Float32), 1.0, 0, QUInt8);
  // QNNPACK needs input scale * weight scale / output scale below 1.
  const Array doubled = transformed(weight, [](Number w) { return w.real() * 2; });
  const Tensor w = op("quantize_per_tensor", to_tensor(doubled, Float32), 0.5, 0, QInt8);
  const Tensor result = op("quantized::linear", x, op("quantized::linear_prepack", w), 2.0, 128);
  expect_exact(op("dequantize.self", result), Float32, product(input, transpose(doubled)),
               "after quantized::linear");
}

VT_CHECK_TABLE {
  for (const std::string engine : {"fbgemm", "qnnpack", "onednn"}) {
    add_check(
        {.id = "tensor/quantised/" + engine,
         .needs = "quantized engine-" + engine,
         .fix = "This quantised engine is built in but does not work. Update its submodule under third_party "
                "and rebuild from clean, or leave it out."},
        [engine] { check_quantised_engine(engine); });
  }
}

}  // namespace
}  // namespace vt
