#pragma once

#include "harness/os/cache.h"
#include "harness/toolchain/installation.h"
#include "harness/toolchain/target.h"

namespace vt {

// A libtorch that this host can run, and what every step of running it needs.
struct Subject {
  const Request& request;
  const Installation& installation;
  Cache& cache;
  Lease unpacked;  // where the build came in an archive
  Layout layout;
  Build& build;
  Target target;

  [[nodiscard]] int jobs() const { return request.jobs > 0 ? request.jobs : target.host.cores; }
  // Gives `build` what a worker saw.
  void note_runtime(Runtime runtime) const;
};

// Finds the libtorch at `path`, unpacking an archive, and describes it in `build`. Throws
// CannotRunHere or BrokenBuild.
Subject open_build(const Request& request, const Installation& installation, Cache& cache,
                   const fs::path& path, Build& build, const Host& machine);

// The build's own files are unfit to compile or load a worker, which is its fault.
struct BrokenBuild : std::runtime_error {
  BrokenBuild(const std::string& message, std::string remedy)
      : std::runtime_error(message), fix(std::move(remedy)) {}
  std::string fix;
};

}  // namespace vt
