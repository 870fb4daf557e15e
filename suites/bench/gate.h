#pragma once

// Decides how long to time each kernel beside another libtorch's, and what the ratios mean. It times
// nothing itself.

#include <functional>

#include "suites/bench/statistics.h"

namespace vt {

using PerKernel = std::map<std::string, double>;

struct Gate {
  // Starts fresh processes, and spends about so many seconds on each kernel. Returns the logarithm of
  // the ratio for each that it could time.
  std::function<PerKernel(const PerKernel&)> measure;
  std::function<double()> seconds_spent;
  double threshold = 0.05;

  static constexpr std::size_t kFewestRounds = 5;
  static constexpr std::size_t kMostRounds = 40;
  // After the first only suspects are timed, and after the second only for their fewest rounds.
  static constexpr double kSecondsToSearch = 58;
  static constexpr double kSecondsToConfirm = 75;

  // A kernel is `slower` only if a second, independent series says so too.
  [[nodiscard]] std::map<std::string, Comparison> compare(const Strings& kernels) const;
};

}  // namespace vt
