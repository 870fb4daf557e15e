#include "suites/worker/ops/limits.h"

#include <algorithm>

namespace vt::ops {

Limits limits_of(DType dtype) {
  switch (real_part(dtype)) {
    // A wrong instruction moves a result by far more than these. Doubles have room for the special
    // functions, some of which are series of only ten digits.
    case DType::Float64: return {.warn = 1e-8, .fail = 1e-6};
    // 4,000 and 40,000 roundings. Healthy builds stay under the first even where a formula cancels.
    case DType::Float32: return {.warn = 2.5e-4, .fail = 2.5e-3};
    // 40 and 80 roundings: backward passes round each of their steps, and some sums run in 16 bits.
    case DType::Float16: return {.warn = 0.02, .fail = 0.04};
    // 20 and 32 roundings, for the same reasons. More would hide a wrong term.
    case DType::BFloat16: return {.warn = 0.08, .fail = 0.125};
    default: return {};
  }
}

// A rare sum is too large for 16 bits, and is rounded once. Winograd's convolutions divide.
Limits limits_if_exact(DType dtype) {
  const auto rounding = static_cast<double>(format_of(dtype).epsilon);
  return is_reduced(dtype) ? looser(limits_of(DType::Float32), {rounding, rounding}) : limits_of(dtype);
}

Limits looser(const Limits& first, const Limits& second) {
  return {std::max(first.warn, second.warn), std::max(first.fail, second.fail)};
}

}  // namespace vt::ops
