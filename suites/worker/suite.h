#pragma once

// What every file of checks includes.

#include <algorithm>
#include <cmath>
#include <limits>
#include <numbers>

#include "harness/worker/reference/compare.h"
#include "harness/worker/reference/matrix.h"
#include "harness/worker/runner/check.h"

namespace vt {

using enum DType;
using DTypes = std::vector<DType>;
using std::int64_t;

inline const DTypes kFloatTypes{Float32, Float64, Float16, BFloat16};
inline const DTypes kWideFloatTypes{Float32, Float64};
inline const DTypes kComplexTypes{Complex64, Complex128};
inline const DTypes kIntegerTypes{UInt8, Int8, Int16, Int32, Int64};
inline const DTypes kBlasTypes{Float32, Float64, Complex64, Complex128};

inline constexpr Real kNaN = std::numeric_limits<Real>::quiet_NaN();
inline constexpr Real kInfinity = std::numeric_limits<Real>::infinity();

// Registers `check` once per dtype, with the dtype's name after its id and in place of each '@'
// in what it relies on.
inline void add_for_each(const DTypes& dtypes, const Check& check, const std::function<void(DType)>& body,
                         Place place = Place::here()) {
  for (const DType dtype : dtypes) {
    Check typed = check;
    typed.id += '/' + name_of(dtype);
    for (auto at = typed.relies_on.find('@'); at != std::string::npos; at = typed.relies_on.find('@')) {
      typed.relies_on.replace(at, 1, name_of(dtype));
    }
    add_check(
        typed, [body, dtype] { body(dtype); }, place);
  }
}

inline Array counting(const Ints& shape) {
  Array array(shape);
  for (int64_t i = 0; i < array.size(); ++i) array[i] = static_cast<Real>(i);
  return array;
}

}  // namespace vt
