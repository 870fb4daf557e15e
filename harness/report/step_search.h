#pragma once

// Where a series of positive numbers changes its level by the fraction `smallest` or more.

#include <vector>

namespace vt {

struct StepAt {
  std::size_t first_point;  // the first that shows it
  double ratio;
};

// In a noisy series, where a level needs two points and must stand well out of the noise.
std::vector<StepAt> find_steps(const std::vector<double>& series, double smallest);
// In an exact one.
std::vector<StepAt> find_jumps(const std::vector<double>& series, double smallest);

}  // namespace vt
