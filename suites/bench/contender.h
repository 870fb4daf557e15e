#pragma once

#include "harness/supervisor/launcher.h"
#include "suites/bench/statistics.h"

namespace vt {

// The one kernel that the supervisor times itself: from a worker's start until it is ready.
inline const std::string kLoadKernel = "library-load";

int threads_for(const std::string& kernel, const Host& host);

// One side of a comparison: a build, or the calibrations, which use no libtorch, in a worker that
// is started afresh for each round and runs only while it is being timed.
class Contender {
 public:
  enum class Times { Build, Calibrations };
  Contender(const Subject& subject, const WorkerFiles& files, Times times = Times::Build);

  // Throws BrokenBuild if the build does not load.
  void start(Level forced_level = Level::None);
  void stop() { worker_.reset(); }
  // Nothing if the kernel failed, now or before.
  std::optional<Timing> time(const std::string& kernel, int turn);

  // The kernels that this host and build can run, once started. `skipped` gets the others.
  Strings kernels(const Selection& selection, Results& skipped) const;
  // As it was first loaded.
  [[nodiscard]] const Build& build() const { return build_; }
  std::map<std::string, Result> failures;

 private:
  void launch();
  void wait_until_loaded();

  const Subject& subject_;
  Launcher launcher_;
  fs::path loader_;
  Author author_;
  bool calibrates_;
  Level level_ = Level::None;
  Build build_;
  std::unique_ptr<Worker> worker_;
  std::vector<CheckSpec> catalogue_;
  double load_seconds_ = 0;
};

}  // namespace vt
