#pragma once

#include "harness/run/subject.h"

namespace vt {

// A folder with the loader, the CPU probe and the module of checks and kernels, compiled for the subject's
// headers. It names no path of the libtorch, so it stays right when the libraries are relinked or moved.
struct WorkerFiles {
  Lease lease;
  // Set where no headers could show that a saved worker fits, so that the loaded library must: the
  // version of the headers that it was compiled from, and any other that their package stated.
  Strings versions_to_match{};

  [[nodiscard]] fs::path loader() const { return lease.path / "verify-torch-loader"; }
  [[nodiscard]] fs::path probe() const { return lease.path / "verify-torch-probe"; }
  [[nodiscard]] fs::path module() const { return lease.path / "verify-torch-checks.so"; }
};

// From --worker, from the cache, or newly compiled.
WorkerFiles obtain_worker(const Subject& subject);

}  // namespace vt
