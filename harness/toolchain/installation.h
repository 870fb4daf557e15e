#pragma once

#include "harness/os/files.h"

namespace vt {

// The files that come with verify-torch, below the prefix that it is built or installed in.
struct Installation {
  fs::path prefix;

  [[nodiscard]] fs::path sources() const { return prefix / "share/verify-torch"; }
  [[nodiscard]] fs::path timer() const { return prefix / "libexec/verify-torch/verify-torch-timer.so"; }
  [[nodiscard]] fs::path probe() const { return prefix / "libexec/verify-torch/verify-torch-probe"; }
};

}  // namespace vt
