#pragma once

// The number formats, read and written without libtorch.

#include <cstddef>
#include <optional>
#include <string>

#include "harness/worker/bridge/libtorch.h"

namespace vt {

// The references' precision: 64 bits of mantissa on x86-64, 113 on arm64 Linux, and no more than a
// double's 53 on arm64 macOS. The macro lets other machines try that case.
#ifdef VT_NARROW_REFERENCES
using Real = double;
#else
using Real = long double;
#endif

std::string name_of(DType dtype);
std::optional<DType> dtype_named(const std::string& name);
std::string to_text(const Ints& shape);
std::size_t size_of(DType dtype);
bool is_complex(DType dtype);
bool is_integer(DType dtype);  // bool too
bool is_reduced(DType dtype);  // float16 and bfloat16
DType real_part(DType dtype);

struct FloatFormat {
  Real epsilon;
  Real smallest_normal;
  Real largest;
};
const FloatFormat& format_of(DType dtype);

// The distance between neighbouring values of a floating dtype at this magnitude.
Real ulp_at(Real magnitude, const FloatFormat& format);
// To nearest, ties to even; for an integer dtype towards zero.
Real round_to(Real value, DType dtype);

}  // namespace vt
