#pragma once

#include "harness/os/cache.h"
#include "harness/toolchain/installation.h"
#include "harness/toolchain/target.h"

namespace vt {

// A libtorch's files, and where they were unpacked if they came in an archive.
struct BuildFiles {
  Layout layout;
  std::shared_ptr<const Lease> unpacked;
};
Lease unpacked_copy(const fs::path& archive, Cache& cache);
// Throws CannotRunHere if there is no libtorch at `path`.
BuildFiles find_build(const fs::path& path, Cache& cache);
// Adds what the files say to `build`. Throws BrokenBuild if libtorch_cpu is damaged.
void read_build(Build& build, const Layout& layout, const Host& machine);

// A libtorch that this host can run, and what every step of running it needs.
struct Subject {
  const Installation& installation;
  Cache& cache;
  const Layout layout;
  const std::shared_ptr<const Lease> unpacked;
  const Build build;  // as its files describe it
  const Target target;

  // The build as a worker saw it, once it was loaded.
  [[nodiscard]] Build loaded_build(Runtime runtime) const;
  [[nodiscard]] Subject on(const Target& other) const {
    return {installation, cache, layout, unpacked, build, other};
  }
};

// The build's own files are unfit to compile or load a worker, which is its fault.
struct BrokenBuild : std::runtime_error {
  BrokenBuild(const std::string& message, std::string remedy)
      : std::runtime_error(message), fix(std::move(remedy)) {}
  std::string fix;
};

}  // namespace vt
