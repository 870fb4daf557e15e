#include "harness/worker/runner/process_state.h"

#include <algorithm>
#include <array>
#include <cfenv>
#include <cfloat>
#include <cmath>

#include "harness/protocol/float_state.h"
#include "harness/worker/bridge/libtorch.h"
#include "harness/worker/system/libraries.h"

namespace vt {
namespace {

// Judged by arithmetic, because fegetround() reads only the x87 unit's mode on x86-64.
std::string float_state_change() {
  if (std::string change = altered_arithmetic(); !change.empty()) return change;
  if (std::fegetround() != FE_TONEAREST) return "the rounding mode is no longer to nearest";
  volatile long double wide_one = 1;
  if (wide_one + LDBL_EPSILON != 1) return "";
#ifdef _WIN32
  // That is Windows's own default, since its compiler has no such type. The references need it.
  std::fesetenv(FE_DFL_ENV);
  return "";
#else
  return "the precision of long double is cut";
#endif
}

}  // namespace

std::string restore_float_state() {
#ifdef __GLIBC__
  const bool traps = fegetexcept() > 0;
  fedisableexcept(FE_ALL_EXCEPT);
  std::string change = traps ? "floating-point exceptions trap" : float_state_change();
#else
  std::string change = float_state_change();
#endif
  if (!change.empty()) std::fesetenv(FE_DFL_ENV);  // NOLINT(performance-no-int-to-ptr)
  return change;
}

bool references_are_exact() {
  // Each round trip errs by a few epsilon. A 32nd of a double's would not affect a comparison.
  constexpr long double kLimit = 64 * LDBL_EPSILON;
  for (int step = 1; step <= 256; ++step) {
    const long double x = step / 67.0L;
    for (const long double again :
         {std::exp(std::log(x)), std::expm1(std::log1p(x)), std::tan(std::atan(x))}) {
      if (!(std::fabs(again - x) <= kLimit * x)) return false;
    }
  }
  return true;
}

std::string library_defining(const char* symbol) { return file_of(find_symbol(symbol)); }

std::vector<std::string> openmp_runtimes() {
  std::vector<std::string> runtimes;
  for (const auto& path : loaded_libraries()) {
    // MKL and others wrap the common omp_* calls; only a runtime has this one too.
    const std::string file = file_of(find_symbol_in(path, "omp_test_nest_lock"));
    if (!file.empty() && std::find(runtimes.begin(), runtimes.end(), file) == runtimes.end()) {
      runtimes.push_back(file);
    }
  }
  return runtimes;
}

bool dgelsd_hides_its_workspace() {
  void* routine = find_symbol("dgelsd_");
  // Metal loads Accelerate into builds that do not use it.
  const std::string config = libtorch::config();
  const bool wants_accelerate = config.find("LAPACK_INFO=accelerate") != std::string::npos ||
                                config.find("LAPACK_INFO=veclib") != std::string::npos;
  if (routine == nullptr ||
      (file_of(routine).find("/Accelerate.framework/") != std::string::npos && !wants_accelerate))
    return false;
  // On a little-endian CPU these serve a LAPACK with 32-bit integers too.
  std::int64_t size = 41;
  std::int64_t one = 1;
  std::int64_t query = -1;
  std::int64_t rank = 0;
  std::int64_t integer_workspace = 0;
  std::int64_t info = 0;
  double unread = 0;
  double workspace = 0;
  using Routine = void (*)(void*, void*, void*, void*, void*, void*, void*, void*, void*, void*, void*, void*,
                           void*, void*);
  reinterpret_cast<Routine>(routine)(&size, &size, &one, &unread, &size, &unread, &size, &unread, &unread,
                                     &rank, &workspace, &query, &integer_workspace, &info);
  return info == 0 && workspace > 0 && integer_workspace == 0;
}

std::string openblas_threading() {
  void* query = find_symbol("openblas_get_parallel");
  if (query == nullptr) return "";
  const int kind = reinterpret_cast<int (*)()>(query)();
  return kind == 0 ? "serial" : kind == 1 ? "pthreads" : "openmp";
}

std::string blas_kernels() {
  const char* name = nullptr;
  if (void* openblas = find_symbol("openblas_get_corename")) {
    name = reinterpret_cast<const char* (*)()>(openblas)();
  } else if (void* mkl = find_symbol("MKL_Get_Version")) {
    struct {
      std::array<int, 4> numbers;
      const char *status, *build, *processor, *platform;
    } version{};
    reinterpret_cast<void (*)(void*)>(mkl)(&version);
    name = version.processor;
  }
  return name != nullptr ? name : "";
}

}  // namespace vt
