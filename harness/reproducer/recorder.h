#pragma once

#include <mutex>
#include "harness/reproducer/programs.h"
#include "harness/supervisor/worker_pool.h"

namespace vt {

// Runs failed checks again, each alone in a worker that records it. Threads may share one.
class Recorder {
 public:
  // `subject` is null if the run got no further than reading files.
  Recorder(const Subject* subject, const WorkerFiles& files) : subject_(subject), files_(files) {}

  // Fills in the recording and the ending. Throws NoReproducer.
  Reproducer record(const Observation& failure);

 private:
  Command command_for(const Observation& failure);
  Reproducer record_check(const Observation& failure);
  Reproducer record_start_and_end(const Observation& failure);

  const Subject* subject_;
  const WorkerFiles& files_;
  std::mutex mutex_;
  std::optional<WorkerPool> pool_;  // its launcher knows what this host must work around
};

}  // namespace vt
