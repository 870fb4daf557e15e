#include "suites/bench/plausibility.h"

#include "harness/model/wording.h"

namespace vt {
namespace {

// Tuned libraries reach half of the peak or more at this size, and reference BLAS a twentieth.
constexpr double kLeastShareOfPeak = 0.15;
// A healthy copy is a memcpy, and add and sum work in the faster private cache.
constexpr double kLeastShareOfBandwidth = 0.2;
// Two threads give a healthy gemm 1.7 or more.
constexpr double kLeastSpeedUp = 1.15;
// MKL builds send exp and tanh to MKL at every level, so equal times are no fault.
constexpr double kSlowestVectorKernel = 1.5;

std::string percent(double share) { return fixed(100 * share, 0) + '%'; }

}  // namespace

Observations assess_plausibility(const std::vector<Benchmark>& benchmarks, const Capacity& capacity,
                                 const std::map<std::string, double>& at_lowest_level, const Build& build) {
  std::map<std::string, Benchmark> by_id;
  for (const auto& benchmark : benchmarks) by_id[benchmark.id] = benchmark;
  Observations observations;
  const auto add = [&](const std::string& kernel, const char* aspect, bool poor, const std::string& message,
                       const char* fix) {
    observations.push_back({.id = "bench/" + kernel + '/' + aspect,
                            .outcome = poor ? kConcern : kRight,
                            .message = message,
                            .fix = fix,
                            .cause = fix,
                            .comes_with = "bench/" + kernel});
  };
  for (const auto& [id, kernel] : by_id) {
    if (id == "gemm/float32/256" || id == "gemm/float64/256") {
      const double share =
          kernel.flops / kernel.seconds / capacity.flops_per_second * (contains(id, "float64") ? 2 : 1);
      const bool poor = share < kLeastShareOfPeak;
      add(id, "peak", poor,
          percent(share) + " of peak" +
              (poor ? ": this looks like reference BLAS (it loads " + blas_vendor(build) + ')' : ""),
          "Use OpenBLAS, MKL or Accelerate. An OpenBLAS that is older than this CPU falls back to slow "
          "kernels.");
    }
    if (is_one_of(id, {"copy/float32", "add/float32", "sum/float32"})) {
      const double share = kernel.bytes / kernel.seconds / capacity.bytes_per_second;
      add(id, "bandwidth", share < kLeastShareOfBandwidth, percent(share) + " of this host's copying speed",
          "This looks like a build without optimisation: set CMAKE_BUILD_TYPE=Release.");
    }
    if (by_id.contains(id + "/threads") && is_one_of(id, {"gemm/float32/256", "tanh/float32"}) &&
        !capacity.contended) {
      const Benchmark& team = by_id.at(id + "/threads");
      const double gain = kernel.seconds / team.seconds;
      add(id, "speed-up", gain < kLeastSpeedUp,
          count_of(team.threads, "thread") + " make it " + fixed(gain, 2) + " times as fast",
          "Threads bring no speed-up: the BLAS is a serial one, OpenMP is missing, or two thread pools "
          "fight.");
    }
    if (at_lowest_level.contains(id)) {
      const double ratio = kernel.seconds / at_lowest_level.at(id);
      // Scalar softmax takes three times as long as any vector one.
      const bool poor = ratio > (id == "softmax/float32" ? 0.9 : kSlowestVectorKernel);
      add(id, "vector", poor, "takes " + fixed(ratio, 2) + " times as long as at the default level",
          "The vector kernels were compiled without their instruction set, or without optimisation.");
    }
  }
  return observations;
}

}  // namespace vt
