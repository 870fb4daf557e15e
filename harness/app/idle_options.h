#pragma once

#include "harness/app/options.h"

namespace vt {

// Each option on the command line, such as --seed, with the values that it was given.
using GivenOptions = std::map<std::string, Strings>;

// A sentence for each option or value that will have no effect. Throws Unverified where ignoring one would
// make the user think that something was checked.
Strings idle_options(const Options& options, const GivenOptions& given);

}  // namespace vt
