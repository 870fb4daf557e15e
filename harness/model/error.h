#pragma once

#include <stdexcept>

namespace vt {

// There is no answer, and the build is not to blame: bad usage, a missing tool, a full disk.
// The message names the cause and what to do.
struct Unverified : std::runtime_error {
  using std::runtime_error::runtime_error;
};

}  // namespace vt
