#pragma once

// PyTorch's build options, and how each shows in a build.

#include "harness/model/facts.h"

namespace vt {

struct Switch {
  const char* key;
  const char* feature = "";    // the worker's name for it, which takes priority over the build's settings
  const char* flag = "";       // in CXX_FLAGS when, and only when, it is on
  const char* when_lost = "";  // the usual cause when it is asked for and missing
};

// Boolean options that can be detected in a build.
const std::vector<Switch>& switches();
// An option that shows in the libraries that torch's own are linked with.
struct LinkedOption {
  const char* key;
  const char* library;  // a glob
  // So it is not known to be off where the library is missing: it is often static, or of a part that is left
  // out.
  bool may_leave_no_trace = false;
};
const std::vector<LinkedOption>& linked_options();
// Whether a CMakeCache.txt holds this without anyone's having asked for it.
bool may_be_a_default(const Expectation& cached);

// Options that change how the build is made, or a part of which libtorch says nothing.
const Strings& traceless_options();

struct Trace {
  bool on;
  std::string evidence;
};
std::optional<Trace> observe(const Switch& option, const Build& build);
std::optional<Trace> observe(const LinkedOption& option, const Build& build);

}  // namespace vt
