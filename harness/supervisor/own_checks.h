#pragma once

// What is particular to the checks that a user gave with --checks.

#include "harness/supervisor/death.h"

namespace vt {

struct OwnCode {
  std::vector<CheckSpec> checks;
  Strings needs_without_a_test;  // of VT_NEEDS
};

// What the user's files hold that this run would otherwise pass over in silence.
std::optional<Observation> unused_own_code(const Selection& selection, const Strings& files,
                                           const OwnCode& code);

// A death in the user's code says nothing of the libraries, so it gets none of the advice about them.
Observation with_advice_for_own_code(Observation observation, const Death& death);
// `error` is the dynamic loader's, or "" if the module crashed.
Observation explain_own_load_failure(const std::string& error, const Death& death, const Target& target);

}  // namespace vt
