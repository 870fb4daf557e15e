#pragma once

#include "harness/supervisor/launcher.h"

namespace vt {

// What all the jobs of a run share.
struct JobContext {
  const Target& target;
  const Launcher& launcher;
  const Selection& selection;
  std::string blas_file;  // for advice
};

// Runs a job to its end. When the worker dies, the running check gets the blame and a new worker
// takes the rest.
class Supervisor {
 public:
  // Without a ready worker, it starts one.
  Supervisor(JobContext context, Job job, std::unique_ptr<Worker> ready_worker);
  void run();

  // A check that has none yet counts as prevented.
  [[nodiscard]] Observations observations() const;
  // The libraries that were loaded in the end.
  std::optional<Runtime> last_runtime;

 private:
  struct Deaths {
    int crashes = 0;
    int hangs = 0;
    std::string last;
  };

  [[nodiscard]] Deaths deaths_near(const Observation& observation) const;
  [[nodiscard]] bool is_pending(const Observation& check) const;
  bool start_worker();
  void run_pending();
  [[nodiscard]] Observation explain(const Death& death, const Observation& observation,
                                    const Occasion& when) const;
  [[nodiscard]] std::string usual_fix(const Observation& observation) const;
  [[nodiscard]] Observation completed(Observation check, const Observation& seen) const;
  void note_death(const Observation& check, const Death& death, bool had_begun);
  // `what_it_did` ends the sentence "it relies on that check, which ...".
  void note_loss_of_worker(const Observation& check, bool has_hung, const std::string& what_it_did);

  JobContext context_;
  Job job_;
  std::unique_ptr<Worker> worker_;
  std::map<std::string, Observations> seen_;  // by id
  std::optional<Observation> exit_;
  std::string failed_start_;  // how it ended
  std::map<OrOther<Level>, Deaths>
      deaths_;  // by level, so that one level's end leaves the other checks to run
};

inline constexpr double kLoadTimeout = 60;        // a cold disk and gigabytes of CUDA libraries
inline constexpr double kCheckTimeout = 20;       // the slowest check of smoke takes a few tenths of a second
inline constexpr double kDeepCheckTimeout = 600;  // and of `deep` or a user's model, minutes with a slow BLAS

// A GPU with no machine code in the build compiles it from PTX at first use, cuBLAS's and cuDNN's too.
inline constexpr double kDeviceCheckTimeout = 900;

double timeout_for(const Observation& check, const Target& target);

}  // namespace vt
