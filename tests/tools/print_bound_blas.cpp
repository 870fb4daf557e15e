// print-bound-blas LIBTORCH_CPU ARCH [LOADED...]: the BLAS that a Mac would report, if dlsym had
// found Accelerate's sgemm_ first.

#include <cstdio>

#include "probes/install/bound_blas.h"

int main(int argc, char** argv) {
  vt::Runtime runtime;
  runtime.providers["sgemm_"] = "/System/Library/Frameworks/Accelerate.framework/libBLAS.dylib";
  runtime.loaded.assign(argv + 3, argv + argc);
  vt::correct_blas_provider(runtime, argv[1], vt::parse_arch(argv[2]));
  return std::puts(vt::value_or_empty(runtime.providers, "sgemm_").c_str()) < 0 ? 1 : 0;
}
