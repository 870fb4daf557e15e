#pragma once

#include "harness/run/subject.h"

namespace vt {

// A folder with the loader, the CPU probe and the module of checks and kernels, compiled for the subject's
// headers. It names no path of the libtorch, so it stays right when the libraries are relinked or moved.
struct WorkerFiles {
  Lease lease;

  [[nodiscard]] fs::path loader() const { return lease.path / "verify-torch-loader"; }
  [[nodiscard]] fs::path probe() const { return lease.path / "verify-torch-probe"; }
  [[nodiscard]] fs::path module() const { return lease.path / "verify-torch-checks.so"; }
};

// From --worker, from the cache, or newly compiled.
WorkerFiles obtain_worker(const Subject& subject);

}  // namespace vt
