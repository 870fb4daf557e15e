#include "suites/bench/drift.h"

#include <cmath>

namespace vt {
namespace {

// What no calibration shows: where the files lie in memory, and the neighbours' use of shared caches.
constexpr double kUnseenDrift = 0.02;
// A machine that is quiet during both runs can still be this much slower in one of them.
constexpr double kQuietDrift = 0.25;
// Large data lies in the shared cache or in memory as the neighbours allow, for minutes on end.
// Memory is two to three times slower.
constexpr double kMemoryOverCache = 3;
// A longer run cannot slip between the turns of other work on its core.
constexpr double kShortestTimeSlice = 0.5e-3;

// Logarithms of the fastest time, and of the slowest but for a tenth.
Interval range_of(const Samples& seconds) {
  Samples sorted = logarithms_of(seconds);
  std::sort(sorted.begin(), sorted.end());
  return {sorted.front(), sorted[sorted.size() - 1 - sorted.size() / 10]};
}

// How far a typical kernel's time moved within a run. One kernel's few times can agree by chance.
double noise_of(const Times& times) {
  Samples widths;
  for (const auto& [id, seconds] : times) widths.push_back(range_of(seconds).high - range_of(seconds).low);
  return median(widths);
}

}  // namespace

Estimate ratio_to_saved(const std::string& kernel, const Samples& seconds, const Times& now,
                        const Times& saved, DataSize data) {
  // A process's start is mostly the OS's work, and teams of threads feel every neighbour.
  const bool feels_system = kernel.ends_with("/threads") || kernel == "library-load";
  Strings calibrations{"calibration/arithmetic", "calibration/memory"};
  // It alone of the calibrations lasts several time slices.
  if (feels_system || median(saved.at(kernel)) > kShortestTimeSlice)
    calibrations.emplace_back("calibration/threads");
  Interval drift;
  for (const auto& id : calibrations) {
    const double moved = std::log(median(now.at(id)) / median(saved.at(id)));
    drift = {std::min(drift.low, moved), std::max(drift.high, moved)};
  }
  if (data == DataSize::BeyondCalibration)
    drift = {drift.low - std::log(kMemoryOverCache), drift.high + std::log(kMemoryOverCache)};
  const double noise = std::max(noise_of(now), noise_of(saved)) + kUnseenDrift;
  const double margin = (noise + std::log1p(kQuietDrift)) * (feels_system ? 2 : 1);
  const Interval here = range_of(seconds);
  const Interval there = range_of(saved.at(kernel));
  return {typical_seconds(seconds).value / typical_seconds(saved.at(kernel)).value,
          {std::exp(here.low - there.high - drift.high - margin),
           std::exp(here.high - there.low - drift.low + noise)}};
}

bool cores_were_contended(const Times& times, int threads) {
  // The team does a hundred steps of the arithmetic kernel on each core.
  return threads > 1 &&
         median(times.at("calibration/threads")) > 1.35 * 100 * median(times.at("calibration/arithmetic"));
}

}  // namespace vt
