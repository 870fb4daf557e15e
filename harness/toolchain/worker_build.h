#pragma once

#include "harness/model/plan.h"
#include "harness/toolchain/subject.h"

namespace vt {

// A folder with the loader, the CPU probe and the module of checks and kernels, compiled for the subject's
// headers. It names no path of the libtorch, so it stays right when the libraries are relinked or moved.
struct WorkerFiles {
  Lease lease;
  std::string saved_file{};  // if it came from --worker
  // Set where no headers could show that a saved worker fits, so that the loaded library must: the
  // version of the headers that it was compiled from, and any other that their package stated.
  Strings versions_to_match{};

  [[nodiscard]] fs::path loader() const { return lease.path / "verify-torch-loader"; }
  [[nodiscard]] fs::path probe() const { return lease.path / "verify-torch-probe"; }
  // Only for a foreign Linux build.
  [[nodiscard]] fs::path empty_zlib() const { return lease.path / "verify-torch-empty-zlib.so"; }
  // The user's module has the built-in checks and kernels too.
  [[nodiscard]] fs::path module(Author author) const {
    return lease.path / (author == Author::User ? "verify-torch-own-checks.so" : "verify-torch-checks.so");
  }
  [[nodiscard]] bool has_own_checks() const { return is_file(module(Author::User)); }
};

// From --worker, from the cache, or newly compiled.
WorkerFiles obtain_worker(const Subject& subject, const WorkerOptions& options);

}  // namespace vt
