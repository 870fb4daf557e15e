#pragma once

// Decides how much to measure, and what the measurements mean. It times nothing itself.

#include <functional>

#include "suites/bench/statistics.h"

namespace vt {

struct Comparison {
  Estimate ratio;
  Change change = Change::None;
};

struct Gate {
  // Starts fresh processes, and returns one sample for each kernel that it could time.
  std::function<std::map<std::string, double>(const Strings&)> measure;
  // The ratio that a kernel's samples stand for, as one of so many comparisons.
  std::function<Estimate(const std::string&, const Samples&, std::size_t)> ratio;
  double threshold = 0.05;

  static constexpr int kFirstRounds = 5;  // of every kernel
  static constexpr int kMostRounds = 14;  // of the doubtful ones
  static constexpr int kFirstConfirmations = 4;
  static constexpr int kMostConfirmations = 10;

  // A kernel is `slower` only if a second, independent series says so too.
  [[nodiscard]] std::map<std::string, Comparison> compare(const Strings& kernels) const;
};

}  // namespace vt
