#pragma once

#include "harness/model/error.h"
#include "harness/model/plan.h"
#include "harness/toolchain/worker_recipe.h"

namespace vt {

// A folder with the loader, the CPU probe, a bridge, and the module of checks and kernels. It names no path
// of the libtorch, so it stays right when the libraries are relinked or moved.
struct WorkerFiles {
  Lease lease;
  OrOther<Os> os;
  BridgeUsed bridge_used;
  std::string saved_file{};  // if it came from --worker
  // Set where no headers could show that a saved worker fits, so that the loaded library must: the
  // version of the headers that it was compiled from, and any other that their package stated.
  Strings versions_to_match{};

  [[nodiscard]] fs::path loader() const { return part("loader"); }
  [[nodiscard]] fs::path probe() const { return part("probe"); }
  [[nodiscard]] fs::path bridge() const { return part(bridge_used.kind.name() + "-bridge"); }
  // Only for a foreign Linux build.
  [[nodiscard]] fs::path empty_zlib() const { return part("empty-zlib"); }
  // The user's module has the built-in kernels too.
  [[nodiscard]] fs::path module(Author author) const {
    return part(author == Author::User ? "own-checks" : "checks");
  }
  [[nodiscard]] bool has_own_checks() const { return is_file(module(Author::User)); }

 private:
  [[nodiscard]] fs::path part(const std::string& name) const {
    return lease.path / worker_file_name(name, os);
  }
};

struct CompileFailed : Unverified {
  using Unverified::Unverified;
};

// From --worker, from the program's own files, from the cache, or newly compiled. A compile leaves a core
// idle for a while, so `beside_compile` runs with it.
WorkerFiles obtain_worker(
    const Subject& subject, const WorkerOptions& options,
    const std::function<void()>& beside_compile = [] {});

}  // namespace vt
