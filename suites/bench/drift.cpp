#include "suites/bench/drift.h"

#include <cmath>

namespace vt {
namespace {

// What no calibration shows: where the files lie in memory, and the neighbours' use of shared caches.
constexpr double kUnseenDrift = 0.02;
// A process's start is mostly the OS's work, and teams of threads feel every neighbour.
constexpr double kUnseenDriftOfSystem = 0.10;

}  // namespace

Samples logarithms_of(Samples times) {
  for (double& time : times) time = std::log(time);
  return times;
}

Estimate ratio_to_saved(const std::string& kernel, const Samples& logarithms, const Times& now,
                        const Times& saved, std::size_t comparisons) {
  const auto drift = [&](const char* name) {
    return std::log(median(now.at(name)) / median(saved.at(name)));
  };
  const double arithmetic = drift("calibration/arithmetic");
  const double memory = drift("calibration/memory");
  const bool threaded = kernel.ends_with("/threads");
  Location ratio = difference(locate(logarithms), locate(logarithms_of(saved.at(kernel))));
  // A kernel is bound by arithmetic, by memory or by a mixture, so its own drift lies between the two.
  const bool is_product = kernel.starts_with("gemm/") || kernel.starts_with("bmm/");
  const double memory_share = is_product ? 0.1 : kernel.starts_with("copy/") ? 0.9 : 0.5;
  ratio.value -= arithmetic + memory_share * (memory - arithmetic);
  double allowance =
      std::min(memory_share, 1 - memory_share) * std::fabs(memory - arithmetic) + std::fabs(arithmetic) / 2;
  allowance += threaded || kernel == "library-load" ? kUnseenDriftOfSystem : kUnseenDrift;
  if (threaded) allowance += 2 * std::fabs(drift("calibration/threads") - arithmetic);
  return estimate(ratio, comparisons, allowance);
}

bool cores_were_contended(const Times& times, int threads) {
  // The team does a hundred steps of the arithmetic kernel on each core.
  return threads > 1 &&
         median(times.at("calibration/threads")) > 1.35 * 100 * median(times.at("calibration/arithmetic"));
}

}  // namespace vt
