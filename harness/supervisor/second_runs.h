#pragma once

#include <mutex>
#include "harness/supervisor/worker_pool.h"

namespace vt {

// Starts workers in which failed checks are looked into, after the run. Threads may share one.
class SecondRuns {
 public:
  SecondRuns(const Subject& subject, const WorkerFiles& files) : subject_(subject), files_(files) {}

  // For a worker like the one that saw the failure.
  Command command_for(const Observation& failure) {
    const std::lock_guard lock(mutex_);
    if (!pool_) {
      Observations ignored;
      pool_.emplace(subject_, files_).load({.suites = {}}, ignored);
    }
    Command command = pool_->launcher().command(failure.level.value(), Author::BuiltIn);
    for (const auto& [name, value] : failure.worker_environment) command.environment[name] = value;
    return command;
  }

 private:
  const Subject& subject_;
  const WorkerFiles& files_;
  std::mutex mutex_;
  std::optional<WorkerPool> pool_;  // its launcher knows what this host must work around
};

}  // namespace vt
