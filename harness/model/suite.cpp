#include "harness/model/suite.h"

namespace vt {
namespace {

constexpr const char* kDeviceFix =
    "The device's kernels are missing, or disagree with the CPU's. Rebuild for this device "
    "(TORCH_CUDA_ARCH_LIST, the macOS SDK), and update its driver.";

}  // namespace

// GoogleTest runs a user's plain tests before any other. The vector checks come next, while the other levels'
// workers run theirs, so that the cores are free later for the BLAS's threads. Threads and BLAS come before
// the checks that rely on them.
const std::vector<SuiteTraits>& all_suites() {
  using enum SuiteTraits::Runs;
  static const std::vector<SuiteTraits> table{
      {.suite = Suite::Build, .name = "build", .in_smoke = true},
      {.suite = Suite::Tensor,
       .name = "tensor",
       .in_smoke = true,
       .runs = InWorker,
       .turn = 6,
       .usual_fix =
           "A core operator is wrong or missing. Likely causes: stale objects, unsafe compiler flags, or a "
           "static link without --whole-archive. Rebuild from clean."},
      {.suite = Suite::Vec,
       .name = "vec",
       .in_smoke = true,
       .runs = AtEachLevel,
       .turn = 2,
       .usual_fix =
           "The {level} kernels compute wrong values. Likely causes: -ffast-math, a compiler bug, or another "
           "SLEEF, MKL or libm than the build was made with. Rebuild from clean with plain flags, or with "
           "another compiler."},
      {.suite = Suite::Ops,
       .name = "ops",
       .in_smoke = true,
       .runs = AtEachLevel,
       .turn = 3,
       .usual_fix = "One of this operator's kernels is wrong or missing. Likely causes: a compiler bug, "
                    "unsafe flags, a patch, or stale objects. "
                    "Rebuild from clean with plain flags, or with another compiler; --reproducer DIR writes "
                    "a bug report."},
      {.suite = Suite::Blas,
       .name = "blas",
       .in_smoke = true,
       .runs = InWorker,
       .turn = 5,
       .usual_fix =
           "The BLAS or LAPACK in use{blas} gives wrong results, or is not the variant (LP64 or ILP64) that "
           "PyTorch was compiled for. Update or replace it, and rebuild."},
      {.suite = Suite::OpenMp,
       .name = "openmp",
       .in_smoke = true,
       .runs = InWorker,
       .turn = 4,
       .usual_fix =
           "The OpenMP runtime is a stub or another than the compiler's, or part of libtorch was compiled "
           "without OpenMP. Rebuild from clean with one runtime."},
      {.suite = Suite::Mps,
       .name = "mps",
       .in_smoke = true,
       .runs = OnDevice,
       .turn = 7,
       .usual_fix = kDeviceFix},
      {.suite = Suite::Cuda,
       .name = "cuda",
       .in_smoke = true,
       .runs = OnDevice,
       .turn = 8,
       .usual_fix = kDeviceFix},
      {.suite = Suite::Custom,
       .name = "custom",
       .in_smoke = true,
       .runs = InWorker,
       .turn = 1,
       .usual_fix = "This is a check of your own: see its source."},
      {.suite = Suite::Deep,
       .name = "deep",
       .runs = AtEachLevel,
       .turn = 9,
       .usual_fix = "This operator goes wrong only at large sizes, or in its first call. Likely causes: a "
                    "32-bit count that overflows, a race, or a fault in the BLAS or LAPACK in use{blas}. "
                    "Update that library, and rebuild from clean."},
      {.suite = Suite::Audit, .name = "audit"},
      {.suite = Suite::CTest, .name = "ctest"},
      {.suite = Suite::Bench, .name = "bench"},
  };
  return table;
}

const Strings& names_of(Suite /*any*/) {
  static const Strings names = [] {
    Strings all;
    for (const auto& traits : all_suites()) all.emplace_back(traits.name);
    return all;
  }();
  return names;
}

const SuiteTraits& traits_of(Suite suite) { return all_suites().at(static_cast<std::size_t>(suite) - 1); }

std::set<Suite> smoke_suites() {
  std::set<Suite> suites;
  for (const auto& traits : all_suites()) {
    if (traits.in_smoke) suites.insert(traits.suite);
  }
  return suites;
}

OrOther<Suite> suite_of(const std::string& id) { return OrOther<Suite>::named(id.substr(0, id.find('/'))); }

bool runs_in_worker(const OrOther<Suite>& suite) {
  return !suite.is_one_of({Suite::None, Suite::Other}) &&
         traits_of(suite.value()).runs != SuiteTraits::Runs::InSupervisor;
}

}  // namespace vt
