#pragma once

// The keys of expectations, and the spellings of them and of their values.

#include "harness/model/facts.h"

namespace vt {

const Strings& known_keys();
// The key that a variable or CMake definition sets, or "". A near miss of a key stands for itself.
std::string key_of_variable(const std::string& name);
// Throws Unverified if --expect has no such key.
std::string key_on_command_line(const std::string& name);

// Gives the value its one spelling. Returns what it should have been instead, or "".
std::string normalise_value(Expectation& expectation);

}  // namespace vt
