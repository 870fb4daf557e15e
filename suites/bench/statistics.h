#pragma once

// Samples are logarithms of times or of ratios, one per process. Timings within a process share its
// luck with memory layout, so they are no independent samples.

#include "harness/model/report.h"

namespace vt {

using Samples = std::vector<double>;

// The value that Student's t exceeds with this probability.
double t_quantile(double upper_tail, double degrees_of_freedom);

// Yuen's trimmed mean, which one disturbed process in five does not move.
struct Location {
  double value = 0;
  double variance = 0;  // of `value`
  double degrees_of_freedom = 0;
};
Location locate(Samples samples);

struct Estimate {
  double value = 0;
  Interval interval{};
};
// No longer a logarithm. `risk` is the chance that the truth lies beyond either one of the interval's ends.
Estimate estimate(const Location& location, double risk = 0.025);
Samples logarithms_of(Samples times);
// Of times, not of their logarithms.
Estimate typical_seconds(const Samples& times);

struct Comparison {
  Estimate ratio;
  Change change = Change::None;
  Measure of = Measure::Time;
};

// slower, faster, same or inconclusive. A change must be significant and as large as `threshold`,
// a fraction. `same` means that a slowdown that large is ruled out.
Change classify(const Estimate& ratio, double threshold);

}  // namespace vt
