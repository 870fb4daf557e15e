#pragma once

#include <list>
#include "harness/supervisor/own_checks.h"
#include "harness/supervisor/supervisor.h"

namespace vt {

// The workers of one run. They load the build side by side, one for each dispatch level, and then
// wait for the plan, which needs all that they say.
class WorkerPool {
 public:
  WorkerPool(const Subject& subject, const WorkerFiles& files)
      : subject_(subject), files_(files), launcher_(subject, files) {}

  // False if libtorch does not load. A level or a user's module that does not load is left out.
  // Every such failure goes into `results`.
  bool load(const Selection& selection, Observations& observations);

  [[nodiscard]] const Launcher& launcher() const { return launcher_; }
  // These three are known once load() has succeeded.
  [[nodiscard]] const Runtime& runtime() const { return runtime_; }
  [[nodiscard]] const PlanFacts& facts() const { return facts_; }
  [[nodiscard]] const std::optional<OwnCode>& own_code() const { return own_code_; }

  // A supervisor for each job whose level loaded. It takes over the worker that is waiting for it.
  std::list<Supervisor> hand_over(std::vector<Job> jobs, const JobContext& context);

 private:
  void start(Level level);
  bool load_unforced(std::vector<Level>& levels, Observations& observations);
  void load_forced(Level level, Observations& observations);
  void load_own_checks(Observations& observations);

  const Subject& subject_;
  const WorkerFiles& files_;
  Launcher launcher_;
  Runtime runtime_;
  PlanFacts facts_;
  std::optional<OwnCode> own_code_;
  std::map<Level, std::unique_ptr<Worker>> workers_;  // by forced level
  std::unique_ptr<Worker> own_worker_;
};

}  // namespace vt
