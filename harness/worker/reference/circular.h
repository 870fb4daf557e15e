#pragma once

// Sine, cosine and tangent of any double. MinGW's own leave a large angle to the x87 unit, which knows only
// 66 bits of pi.

#include "harness/worker/reference/dtype.h"

namespace vt {

Real sine(Real angle);
Real cosine(Real angle);
Real tangent(Real angle);

// A positive angle of at least 1, as quarter turns (0 to 3) and a rest of at most an eighth of a turn.
struct ReducedAngle {
  unsigned quarters;
  Real rest;
};
ReducedAngle reduce_angle(double angle);

}  // namespace vt
