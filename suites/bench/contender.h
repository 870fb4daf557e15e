#pragma once

#include "harness/os/run.h"
#include "harness/supervisor/launcher.h"
#include "suites/bench/statistics.h"

namespace vt {

// The one kernel that the supervisor times itself: from a worker's start until it is ready.
inline const std::string kLoadKernel = "library-load";

int threads_for(const std::string& kernel, const Host& host);

// One side of a comparison: a build, or the calibrations, which use no libtorch, in a worker that
// is started afresh for each round and runs only while it is being measured.
class Contender {
 public:
  enum class Role { Timed, Counted, Calibrations };
  // `tool` is a command under which the worker runs.
  Contender(const Subject& subject, const WorkerFiles& files, Role role = Role::Timed, Strings tool = {});

  // Throws BrokenBuild if the build does not load.
  void start(Level forced_level = Level::None);
  // The two halves of start(), so that two builds can load at once.
  void launch(Level forced_level = Level::None);
  void wait_until_loaded();
  void stop() { worker_.reset(); }

  static constexpr int kUsualSlice = 2500;  // microseconds
  // Each gives nothing if the kernel failed, now or before. A counted worker that died stays stopped.
  std::optional<Timing> time(const std::string& kernel, int turn, int microseconds = kUsualSlice);
  std::optional<Timing> count(const std::string& kernel, const char* how);

  // The kernels that this host and build can run, once started. `skipped` gets the others.
  Strings kernels(const Selection& selection, Observations& skipped) const;
  // Whether it stands for one operator of the user's cases.
  [[nodiscard]] bool is_in_workload(const std::string& kernel) const;
  // As it was first loaded.
  [[nodiscard]] const Build& build() const { return build_; }
  std::map<std::string, Observation> failures;

 private:
  std::optional<Timing> measure(const std::string& kernel, const char* how, int turn, int microseconds);
  [[nodiscard]] double timeout(double usual) const;

  const Subject& subject_;
  Launcher launcher_;
  fs::path loader_;
  Author author_;
  Role role_;
  Strings tool_;
  Level level_ = Level::None;
  Build build_;
  std::unique_ptr<Worker> worker_;
  std::vector<CheckSpec> catalogue_;
  Clock::time_point launched_;
  double load_seconds_ = 0;
};

}  // namespace vt
