#pragma once

#include <cfloat>

namespace vt {

// How this thread's arithmetic differs from the usual, or "". It needs no library, so the loader can ask too.
inline const char* altered_arithmetic() {
  volatile float smallest = FLT_MIN;
  volatile float subnormal = FLT_MIN / 4;
  volatile float one = 1;
#ifdef __x86_64__
  // Asked first, since the arithmetic below would trap. A set bit masks an exception.
  constexpr unsigned kMasks = 0x1f80;
  if ((__builtin_ia32_stmxcsr() & kMasks) != kMasks) return "floating-point exceptions trap";
#endif
  volatile float halved = smallest / 2;
  if (halved == 0 || subnormal * 8 == 0) return "subnormal numbers are flushed to zero";
  volatile float rounds_down = one + FLT_EPSILON / 4;
  volatile float rounds_up = one + FLT_EPSILON * 3 / 4;
  return rounds_down != 1 || rounds_up == 1 ? "the rounding mode is no longer to nearest" : "";
}

}  // namespace vt
