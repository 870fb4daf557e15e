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
// Options that change how the build is made, or a part of which libtorch says nothing.
const Strings& traceless_options();

struct Observation {
  bool on;
  std::string evidence;
};
std::optional<Observation> observe(const Switch& option, const Build& build);

}  // namespace vt
