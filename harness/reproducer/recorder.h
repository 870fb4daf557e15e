#pragma once

#include "harness/reproducer/programs.h"
#include "harness/supervisor/second_runs.h"

namespace vt {

// Runs failed checks again, each alone in a worker that records it. Threads may share one.
class Recorder {
 public:
  // `subject` is null if the run got no further than reading files.
  Recorder(const Subject* subject, const WorkerFiles& files) : subject_(subject) {
    if (subject != nullptr) runs_.emplace(*subject, files);
  }

  // Fills in the recording and the ending. Throws NoReproducer.
  Reproducer record(const Observation& failure);

 private:
  Reproducer record_check(const Observation& failure);
  Reproducer record_run(const Observation& failure, bool with_repeating_inputs);
  Reproducer record_start_and_end(const Observation& failure);

  const Subject* subject_;
  std::optional<SecondRuns> runs_;
};

}  // namespace vt
