#include "suites/bench/count_comparison.h"

#include "harness/model/wording.h"

namespace vt {
namespace {

// oneDNN chooses its code by more than the instruction sets that are probed, and by the size of caches.
const Strings kMayCallOneDnn{"gemm/bfloat16/*", "convolution/*"};
// MKL also does exp, tanh, the FFT, and the optimiser's square root.
const Strings kCallNoBlas{"add/*",       "sum/*",  "softmax/*",           "layer-norm/*",     "copy/*",
                          "transpose/*", "sort/*", "upsample-bilinear/*", "operator-overhead"};

std::string contrast(const std::string& what, const std::string& saved, const std::string& now) {
  return fmt::format("{}: {} in the baseline, {} here", what, saved.empty() ? "none" : saved,
                     now.empty() ? "none" : now);
}

}  // namespace

std::string why_unlike(const Counting& saved, const Counting& now, const std::string& kernel) {
  const auto listed = [](const std::set<std::string>& isa) { return join({isa.begin(), isa.end()}, " "); };
  if (saved.counter != now.counter)
    return contrast("the counters differ", saved.counter.name(), now.counter.name());
  if (saved.isa != now.isa)
    return contrast("the instruction sets differ", listed(saved.isa), listed(now.isa));
  if (saved.cpu == now.cpu) return "";
  if (saved.blas_kernels != now.blas_kernels && !any_glob_matches(kCallNoBlas, kernel))
    return contrast("the BLAS has other kernels for this CPU", saved.blas_kernels, now.blas_kernels);
  if (any_glob_matches(kMayCallOneDnn, kernel))
    return contrast("oneDNN has code for each CPU", saved.cpu, now.cpu);
  return "";
}

Comparison compare_counts(std::uint64_t now, std::uint64_t saved, const OrOther<Counter>& counter,
                          double threshold) {
  // The hardware also counts the allocator, whose work for one tensor varies by some hundred instructions.
  const double leeway = counter == Counter::Hardware ? 400 / static_cast<double>(saved) : 0;
  const double ratio = static_cast<double>(now) / static_cast<double>(saved);
  const Estimate estimate{ratio, {std::max(ratio - leeway, 0.0), ratio + leeway}};
  const Change change = estimate.interval.low > 1 + threshold          ? Change::Slower
                        : estimate.interval.high < 1 / (1 + threshold) ? Change::Faster
                                                                       : Change::Same;
  return {estimate, change, Measure::Instructions};
}

}  // namespace vt
