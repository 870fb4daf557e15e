#pragma once

// What a test needs of the host, as far as its name says.

#include "harness/model/facts.h"

namespace vt {

// Why this CPU cannot run a program of that name, or "".
std::string why_cpu_lacks(const std::string& program, const Host& host);
// "cuda" or "mps" for a case that is about that device. Upstream's return early without one.
std::string device_of(const std::string& program, const std::string& test_case);
bool says_no_device(const std::string& message);

}  // namespace vt
