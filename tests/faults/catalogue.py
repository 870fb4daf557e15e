"""The broken builds. Each names the check that must fail, and words that its message must have."""

import os
import subprocess
from dataclasses import dataclass, field
from typing import Callable


@dataclass
class Fault:
    name: str
    check: str
    words: str
    apply: Callable
    needs_avx2: bool = False
    environment: dict = field(default_factory=dict)
    is_for_compiled_bridge: bool = False


def code(name, check, words, source, *flags):
    return Fault(name, check, words, lambda copy: copy.inject(source, *flags))


def sleef(name, check, words, symbol, change):
    vector = "Floats" if "f8" in symbol else "Doubles"
    source = f"EXPORT {vector} {symbol}({vector} x) {{ {vector} y = REAL({symbol})(x); for (int i = 0; i < sizeof y / sizeof y[0]; ++i) {{ {change}; }} return y; }}"
    return Fault(name, check, words, lambda copy: copy.inject(source, "-mavx2"), needs_avx2=True)


def shared_scratch(symbol, number, dtype):
    """It yields while it holds the buffer, so that the race shows on a busy machine too."""
    source = f"""#include <sched.h>
    GEMM({symbol}, {number}) {{
      static {number} scratch[1 << 16];
      if (*m * *n < 1024 || *m * *n > 1 << 16 || *ldc != *m || *beta != 0) return CALL_GEMM({symbol});
      {number}* result = c;
      c = scratch;
      CALL_GEMM({symbol});
      sched_yield();
      memcpy(result, scratch, *m * *n * sizeof *c);
    }}"""
    return code(f"{symbol}-is-not-thread-safe", f"openmp/blas/{dtype}", "several threads", source)


def operator(name, check, words, operators, how):
    """Uses sabotage.cpp, which the test puts into the copy."""
    environment = {"SABOTAGE_OPERATORS": operators, "SABOTAGE": how}
    return Fault(name, check, words, lambda copy: copy.load_first("libsabotage.so"), environment=environment)


def without_gloo(copy):
    copy.replace("lib/libtorch_cpu.so", "_ZTVN4c10d16ProcessGroupGlooE", "_ZTVN4c10d16ProcessGroupGoneE")
    copy.inject('char gone[4096] asm("_ZTVN4c10d16ProcessGroupGoneE");')


def truncated(copy):
    (copy.lib / "libtorch_cpu.so").unlink()
    with open(copy.original / "lib/libtorch_cpu.so", "rb") as whole:
        (copy.lib / "libtorch_cpu.so").write_bytes(whole.read(1 << 20))


def header_cut_short(copy):
    """With no #if around it, as in older versions, so that the preprocessor sees nothing wrong."""
    header = copy.own("include/torch/csrc/api/include/torch/optim/sgd.h")
    text = header.read_text()
    header.write_text(text[text.index("#pragma once") : 1500])


def needs_a_library_that_no_host_has(copy):
    copy.load_first("libnowhere.so.3")


def borrows_libarchive(copy):
    """verify-torch itself links libarchive, so every host of these tests has it."""
    copy.load_first("libarchive.so.13")
    (copy.lib / "libarchive.so.13").symlink_to("libarchive.so.13.6.2")


def second_openmp(copy):
    libgomp = subprocess.check_output(["g++", "-print-file-name=libgomp.so.1"], text=True).strip()
    subprocess.run(
        ["patchelf", "--set-soname", "libgomp-2.so", "--output", copy.lib / "libgomp-2.so", libgomp],
        check=True,
    )
    copy.inject("", "-Wl,--no-as-needed,-rpath,$ORIGIN", copy.lib / "libgomp-2.so")


def only_at_default_level(body):
    return f'const char* level = getenv("ATEN_CPU_CAPABILITY"); if (level && !strcmp(level, "default")) {{ {body}; }}'


def libm(name, check, words, source):
    """libm comes before libtorch_cpu's other dependencies, but after libfault."""
    return code(name, check, words, source, "-fno-builtin")


LAPACK = "EXPORT void {0}(void* a, void* b, void* c, void* d, void* e, void* f, void* g, void* h, void* i, void* j, void* k, void* l, void* m, void* n) {{ REAL({0})(a, b, c, d, e, f, g, h, i, j, k, l, m, n); {1}; }}"
TARGETS = "share/cmake/Caffe2/Caffe2Targets.cmake"

FAULTS = [
    # Loading and ending
    code("illegal-instruction-at-load", "build/load", "libfault.so", "AT_LOAD { __builtin_trap(); }"),
    code("segfault-at-load", "build/load", "SIGSEGV", "AT_LOAD { *(volatile int*)0 = 1; }"),
    code("exit-0-at-load", "build/load", "exited with status 0", "AT_LOAD { exit(0); }"),
    code("abort-at-exit", "build/exit", "SIGABRT", "[[gnu::destructor]] static void end() { abort(); }"),
    Fault("library-not-shipped", "build/load", "libnowhere.so.3", needs_a_library_that_no_host_has),
    Fault("library-borrowed-from-the-host", "build/self-contained", "libarchive.so.13", borrows_libarchive),
    Fault("library-truncated", "build/load", "damaged", truncated),
    Fault(
        "dependency-truncated",
        "build/load",
        "libsleef.so.3 is damaged",
        lambda copy: os.truncate(copy.own("lib/libsleef.so.3"), 5000),
    ),
    code("undefined-symbol", "build/load", "undefined symbol", "extern int absent; int* p = &absent;"),
    code(
        "undefined-function",
        "build/load",
        "undefined symbol",
        "void absent(); void never_called() { absent(); }",
    ),
    code(
        "illegal-instruction-in-gemm",
        "blas/gemm/float64",
        "libfault.so",
        "GEMM(dgemm_, double) { __builtin_trap(); }",
    ),
    code(
        "exit-0-in-lapack", "blas/svd/float32", "exited with status 0", "EXPORT void sgesdd_() { exit(0); }"
    ),
    code("stack-overflow-in-lapack", "blas/eig/float64", "SIGSEGV", "EXPORT void dgeev_() { dgeev_(); }"),
    # BLAS and LAPACK
    code(
        "gemm-ten-mantissa-bits",
        "blas/gemm/float32",
        "ULP",
        "GEMM(sgemm_, float) { CALL_GEMM(sgemm_); EACH_OF_C c[i] = with_ten_bits(c[i]); }",
    ),
    code(
        "gemm-single-as-double",
        "blas/gemm/float64",
        "ULP",
        "GEMM(dgemm_, double) { CALL_GEMM(dgemm_); EACH_OF_C c[i] = (float)c[i]; }",
    ),
    code(
        "gemm-reads-c-at-beta-0",
        "blas/gemm/float32",
        "over NaN",
        "GEMM(sgemm_, float) { float tiny = 1e-37f; if (*beta == 0) beta = &tiny; CALL_GEMM(sgemm_); }",
    ),
    code(
        "gemm-ignores-alpha",
        "blas/gemm/float64",
        "alpha",
        "GEMM(dgemm_, double) { double one = 1; if (*alpha > 0) alpha = &one; CALL_GEMM(dgemm_); }",
    ),
    code(
        "gemm-wrong-for-two-transposes",
        "blas/gemm/float32",
        "transposed",
        "GEMM(sgemm_, float) { CALL_GEMM(sgemm_); if ((*ta | 32) == 't' && (*tb | 32) == 't') c[0] += 1; }",
    ),
    code(
        "gemm-drops-the-last-block",
        "blas/gemm/float32",
        "787",
        "GEMM(sgemm_, float) { int cut = *k > 768 ? 768 : *k; k = &cut; CALL_GEMM(sgemm_); }",
    ),
    code(
        "gemm-wrong-only-when-large",
        "blas/gemm-large/float32",
        "not exact",
        "GEMM(sgemm_, float) { CALL_GEMM(sgemm_); if (*m > 500 && *n > 500) c[400 * *ldc + 77] += 1; }",
    ),
    code(
        "gemm-wrong-for-wide-layers-in-both-dtypes",
        "blas/gemm-large/float32",
        "not exact",
        "#define WIDE(name, T) GEMM(name, T) { int less = *k - (*m >= 4096); k = &less; CALL_GEMM(name); }\n"
        "WIDE(sgemm_, float) WIDE(dgemm_, double)",
    ),
    shared_scratch("sgemm_", "float", "float32"),
    shared_scratch("dgemm_", "double", "float64"),
    code(
        "gemm-does-not-conjugate",
        "blas/gemm/complex128",
        "conjugate",
        "GEMM(zgemm_, double) { if ((*ta | 32) == 'c') ta = \"t\"; CALL_GEMM(zgemm_); }",
    ),
    code(
        "dot-ignores-stride",
        "blas/dot/float64",
        "stride 3",
        "EXPORT double ddot_(int* n, double* x, int*, double* y, int* step) { int one = 1; return REAL(ddot_)(n, x, &one, y, step); }",
    ),
    code(
        "complex-dot-returns-0",
        "blas/dot/complex64",
        "got 0",
        "EXPORT void cblas_cdotu_sub(int, void*, int, void*, int, float* r) { r[0] = r[1] = 0; }",
    ),
    code(
        "gemv-misses-a-row",
        "blas/gemv/float32",
        "addmv",
        LAPACK.format("sgemv_", "if (*(int*)b > 100) ((float*)j)[0] = 0"),
    ),
    code(
        "singular-values-as-floats",
        "blas/svd/float64",
        "residual",
        LAPACK.format("dgesdd_", "if (*(int*)l != -1) *(double*)f = (float)*(double*)f"),
    ),
    code(
        "eigenvalues-ten-bits",
        "blas/eigh/float32",
        "residual",
        LAPACK.format("ssyevd_", "if (*(int*)h != -1) *(float*)f = with_ten_bits(*(float*)f)"),
    ),
    code(
        "cholesky-never-refuses",
        "blas/cholesky/float64",
        "indefinite",
        LAPACK.format("dpotrf_", "*(int*)e = 0"),
    ),
    # Vector kernels
    sleef("one-lane-wrong", "vec/avx2/exp/float32", "ULP", "Sleef_expf8_u10", "if (i == 5) y[i] *= 1.00001f"),
    sleef(
        "double-at-float-precision", "vec/avx2/sin/float64", "ULP", "Sleef_sind4_u10", "y[i] = (float)y[i]"
    ),
    sleef(
        "nan-lost",
        "vec/avx2/tanh/float32",
        "each within 15 places of a NaN input",
        "Sleef_tanhf8_u10",
        "if (x[i] != x[i]) y[i] = 1",
    ),
    sleef("infinity-lost", "vec/avx2/log/float64", "inf", "Sleef_logd4_u10", "if (y[i] > 1e300) y[i] = 709"),
    sleef("signed-zero-lost", "vec/avx2/asin/float32", "expected -0", "Sleef_asinf8_u10", "y[i] += 0.0f"),
    sleef(
        "subnormals-flushed",
        "vec/avx2/log1p/float32",
        "got 0",
        "Sleef_log1pf8_u10",
        "if (x[i] > 0 && x[i] < 1e-38f) y[i] = 0",
    ),
    sleef(
        "large-arguments-wrong",
        "vec/avx2/cos/float32",
        "cos(",
        "Sleef_cosf8_u35",
        "if (x[i] > 1e6f && x[i] < 1e30f) y[i] = 0",
    ),
    # At a level that an AVX2 host does not choose
    libm(
        "scalar-kernel-wrong",
        "vec/default/tan/float32",
        "ULP",
        "EXPORT float tanf(float x) noexcept { return with_ten_bits(tan((double)x)); }",
    ),
    libm(
        "scalar-kernel-crashes",
        "vec/default/cosh/float32",
        "SIGILL",
        "EXPORT float coshf(float) noexcept { __builtin_trap(); }",
    ),
    code(
        "default-level-cannot-load",
        "vec/default/load",
        "SIGABRT",
        f"AT_LOAD {{ {only_at_default_level('abort()')} }}",
    ),
    Fault(
        "dispatch-stuck-at-scalar",
        "build/dispatch",
        "scalar",
        lambda copy: copy.inject('AT_LOAD { setenv("ATEN_CPU_CAPABILITY", "default", 0); }'),
        True,
    ),
    Fault(
        "avx2-kernels-left-out",
        "build/dispatch",
        "only scalar kernels",
        lambda copy: copy.inject('AT_LOAD { setenv("ATEN_CPU_CAPABILITY", "default", 1); }'),
        True,
    ),
    Fault(
        "dispatch-stuck-at-avx2",
        "vec/default/load",
        "still uses",
        lambda copy: copy.inject('AT_LOAD { setenv("ATEN_CPU_CAPABILITY", "avx2", 1); }'),
        True,
    ),
    # Process state and threads
    code(
        "linked-with-fast-math",
        "build/float-state",
        "flushed",
        "AT_LOAD { __builtin_ia32_ldmxcsr(__builtin_ia32_stmxcsr() | 0x8040); }",
    ),
    code("rounding-mode-changed", "build/float-state", "rounding", "AT_LOAD { fesetround(FE_TOWARDZERO); }"),
    code(
        "blas-leaves-flush-to-zero-on",
        "blas/gemm/float64",
        "flushed",
        "GEMM(dgemm_, double) { CALL_GEMM(dgemm_); __builtin_ia32_ldmxcsr(__builtin_ia32_stmxcsr() | 0x8000); }",
    ),
    Fault("two-openmp-runtimes", "openmp/one-runtime", "libgomp-2.so", second_openmp),
    code(
        "serial-team",
        "openmp/team",
        "1 of 3 threads",
        "EXPORT void GOMP_parallel(void (*body)(void*), void* data, unsigned, unsigned) { body(data); }",
    ),
    code("thread-ids-all-0", "openmp/team", "thread ids", "EXPORT int omp_get_thread_num() { return 0; }"),
    code(
        "thread-count-ignored",
        "openmp/team",
        "get_num_threads",
        "EXPORT void omp_set_num_threads(int) {} EXPORT int omp_get_max_threads() { return 1; }",
    ),
    code(
        "fork-pins-to-one-core",
        "openmp/fork",
        "only 1 of",
        """#include <pthread.h>
           static void pin() { cpu_set_t one{}; CPU_SET(sched_getcpu(), &one); sched_setaffinity(0, sizeof one, &one); }
           static int registered = pthread_atfork(nullptr, nullptr, pin);""",
    ),
    code(
        "threads-flush-to-zero",
        "openmp/float-state",
        "flushed",
        """EXPORT int omp_get_thread_num() {
             int id = REAL(omp_get_thread_num)();
             if (id) __builtin_ia32_ldmxcsr(__builtin_ia32_stmxcsr() | 0x8000);
             return id; }""",
    ),
    code(
        "kernels-compiled-serial",
        "openmp/operator",
        "softmax",
        """static thread_local bool serial;
           EXPORT void softmax(void* self, void* x, long dim, bool half, void* out) asm("_ZN2at6native26structured_softmax_cpu_out4implERKNS_6TensorElbS4_");
           void softmax(void* self, void* x, long dim, bool half, void* out) {
             serial = true;
             ((decltype(&softmax))dlsym(RTLD_NEXT, "_ZN2at6native26structured_softmax_cpu_out4implERKNS_6TensorElbS4_"))(self, x, dim, half, out);
             serial = false; }
           EXPORT void GOMP_parallel(void (*body)(void*), void* data, unsigned count, unsigned flags) {
             REAL(GOMP_parallel)(body, data, serial ? 1 : count, flags); }""",
    ),
    code(
        "nested-teams",
        "openmp/nesting",
        "more threads",
        """EXPORT void omp_set_max_active_levels(int);
           EXPORT bool inside() asm("_ZN2at18in_parallel_regionEv");
           bool inside() {
             Dl_info caller;
             dladdr(__builtin_return_address(0), &caller);
             if (strstr(caller.dli_fname, "libtorch_cpu")) { omp_set_max_active_levels(2); return false; }
             return ((bool (*)())dlsym(RTLD_NEXT, "_ZN2at18in_parallel_regionEv"))(); }""",
    ),
    # Parts that drop out
    operator("fft-left-out", "blas/fft/float32", "without support", "aten::fft_*", "error"),
    operator("onednn-wrong", "tensor/onednn", "mkldnn_convolution", "aten::mkldnn_convolution", "wrong"),
    operator(
        "quantised-engine-wrong",
        "tensor/quantised/qnnpack",
        "quantized::linear",
        "quantized::linear",
        "wrong",
    ),
    operator("sort-wrong", "tensor/sort/float32", "sort", "aten::sort", "wrong"),
    code(
        "quantised-engines-left-out",
        "build/quantised-engines",
        "QNNPACK",
        'EXPORT void* none() asm("_ZN2at7Context17supportedQEnginesEv"); void* none() { static void* empty[3]; return empty; }',
    ),
    code(
        "lapack-left-out",
        "build/lapack",
        "promises LAPACK",
        'EXPORT bool no() asm("_ZN2at7Context9hasLAPACKEv"); bool no() { return false; }',
    ),
    code(
        "openmp-left-out",
        "build/openmp",
        "compiled without OpenMP",
        'EXPORT bool no() asm("_ZN2at7Context9hasOpenMPEv"); bool no() { return false; }',
    ),
    code(
        "torchscript-left-out",
        "tensor/torchscript",
        "not in this build",
        """#include <stdexcept>
           EXPORT void unit() asm("_ZN5torch3jit15CompilationUnitC1ERKNSt7__cxx1112basic_stringIcSt11char_traitsIcESaIcEEE");
           void unit() { throw std::runtime_error("TorchScript is not in this build"); }""",
    ),
    Fault(
        "cuda-claimed-and-left-out",
        "build/gpu",
        "USE_CUDA=ON",
        lambda copy: copy.replace("include/caffe2/core/macros.h", '"USE_CUDA", "0"', '"USE_CUDA", "1"'),
    ),
    Fault("gloo-left-out", "build/distributed", "Gloo", without_gloo),
    # As a consumer
    Fault(
        "cmake-path-from-build-machine",
        "build/cmake-config",
        "/home/builder/libmkl_rt.so",
        lambda copy: copy.replace(TARGETS, ";c10", ";/home/builder/libmkl_rt.so;c10"),
    ),
    Fault(
        "cmake-file-not-shipped",
        "build/cmake-config",
        "Caffe2Targets",
        lambda copy: copy.own(TARGETS).unlink(),
    ),
    Fault(
        "cmake-names-the-other-abi",
        "build/cmake-config",
        "ABI",
        lambda copy: copy.replace(
            "share/cmake/Torch/TorchConfig.cmake",
            "if(TORCH_CXX_FLAGS)",
            "set(TORCH_CXX_FLAGS -D_GLIBCXX_USE_CXX11_ABI=0)\nif(TORCH_CXX_FLAGS)",
        ),
    ),
    Fault(
        "header-emptied",
        "build/headers",
        "module.h is empty",
        lambda copy: copy.own("include/torch/csrc/api/include/torch/nn/module.h").write_text(""),
    ),
    Fault(
        "header-cut-short",
        "build/headers",
        "sgd.h is cut short",
        header_cut_short,
    ),
    Fault(
        "header-of-the-bridge-cut-short",
        "build/load",
        "ivalue.h is",
        lambda copy: os.truncate(copy.own("include/ATen/core/ivalue.h"), 20000),
        is_for_compiled_bridge=True,
    ),
    Fault(
        "header-not-shipped",
        "build/headers",
        "adam.h",
        lambda copy: copy.own("include/torch/csrc/api/include/torch/optim/adam.h").unlink(),
    ),
]


def fault_named(name):
    return next(fault for fault in FAULTS if fault.name == name)
