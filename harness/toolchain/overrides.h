#pragma once

// The user's environment variables that change which code runs.

#include "harness/os/process.h"
#include "probes/script/assignments.h"

namespace vt {

struct Overrides {
  StringMap obeyed;  // each variable that is set, with its value
  StringMap dropped;
  Environment removals;
  Assignments of_package;  // set by its environment's activation, so that all its users have them

  // "LD_PRELOAD=...", or "" if nothing is preloaded.
  [[nodiscard]] std::string preload() const;
};

// `foreign`: the build is for another architecture than this program.
struct Circumstances {
  bool emulated = false;
  bool foreign = false;
  fs::path library_folder{};
};
Overrides sort_out_overrides(const Circumstances& circumstances);
// "A=1, B=2"
std::string as_assignments(const StringMap& variables);
// Whether the variable tunes OpenMP, a BLAS or another backend, and so can break a healthy build.
bool is_tuning_variable(const std::string& name);
// Those that are set here and could change a result.
StringMap influential_variables();

}  // namespace vt
