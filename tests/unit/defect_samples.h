#pragma once

#include "harness/model/observation.h"

namespace vt {

// A known defect as published builds show it.
struct DefectSample {
  Observation observation;
  std::string version;
  std::string fixed_in;
};

inline std::vector<DefectSample> defect_samples() {
  const auto sample = [](const char* id, const Wrong& wrong, const char* version, const char* fixed_in) {
    return DefectSample{{id, wrong}, version, fixed_in};
  };
  return {sample("blas/dot/bfloat16", {.values = {{.expected = 1000, .actual = 256}}}, "1.13.1", "2.8.0"),
          sample("vec/avx512/compare/float32", {.operator_name = "ne.Tensor_out", .all_near_nan = true},
                 "1.13.0", "2.1.0"),
          sample("vec/avx512/maximum/bfloat16", {.all_near_nan = true}, "1.13.0", "2.1.0"),
          sample("ops/avx2/upsample_bicubic2d", {.dtype = "bfloat16", .gap = 0.15}, "1.13.0", "2.1.0"),
          sample("ops/avx2/group_norm",
                 {.dtype = "bfloat16",
                  .variant = "channels-last bfloat16",
                  .gap = 0.76,
                  .expected = {-3, 3},
                  .actual = {-5, 5}},
                 "1.13.0", "2.0.0"),
          sample("ops/avx512/avg_pool2d",
                 {.dtype = "float32",
                  .variant = "channels-last float32",
                  .is_quantised = true,
                  .gap = 3,
                  .actual = {-2, 1.5}},
                 "1.13.0", "2.1.0"),
          sample("ops/avx2/eq_", {.dtype = "complex128", .gap = 4, .expected = {0, 1}, .actual = {0, 1}},
                 "1.13.0", "2.1.0"),
          sample("ops/default/max_pool2d_with_indices",
                 {.dtype = "int8", .variant = "channels-last int8", .gap = 0.5, .expected = {-7, -1}},
                 "2.1.2", "2.5.0"),
          sample("ops/default/linalg_vector_norm", {.dtype = "complex32", .gap = 0.3, .actual = {3, 5}},
                 "2.1.2", "2.6.0"),
          sample("cuda/ops/linalg_vector_norm", {.dtype = "complex32", .gap = 0.2, .actual = {3, 6}},
                 "2.11.0", ""),
          {{"cuda/ops/native_batch_norm", Threw{.error = "tensor does not have a device"}}, "2.11.0", ""},
          sample("cuda/ops/avg_pool2d",
                 {.dtype = "float64", .variant = "channels-last float64 on cuda", .output = 1, .gap = 1},
                 "2.6.0", "2.14.0"),
          sample("vec/sve/tanh/float32", {.values = {{-0.0, -0.0, 0}}, .all_small = true}, "2.10.0", ""),
          sample("vec/sve/mish/float32", {.values = {{-80, -1e-33, 0}}, .all_small = true}, "2.10.0", ""),
          sample("vec/sve/mish/float16", {.values = {{-9, -1e-3, -2e-3}}, .all_small = true}, "2.10.0", "")};
}

}  // namespace vt
