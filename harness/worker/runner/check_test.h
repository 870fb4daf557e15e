#pragma once

#include <cstdint>
#include "harness/worker/runner/registry.h"

namespace vt {

// How many threads each check of a run gets.
class ThreadPolicy {
 public:
  void prepare_for(const Check& check);
  void note_failure_of(const Check& check) { is_team_broken_ = is_team_broken_ || check.vouches_for_threads; }

 private:
  bool is_team_broken_ = false;
  int withheld_ = 0;  // the usual count, while one thread is in force
};

// What the checks of one run share.
struct RunSettings {
  std::uint64_t seed = 0;
  bool runs_own_checks = false;
  ThreadPolicy threads{};
};

// Makes the check a GoogleTest test of that name. `settings` must outlive the run.
void register_as_test(const RegisteredCheck& entry, const std::string& suite, const std::string& name,
                      RunSettings& settings);

}  // namespace vt
