#pragma once

// What the dynamic loader's complaints mean, on each system.

#include "probes/install/locate.h"

namespace vt {

bool misses_library(const std::string& error);
bool misses_gpu_library(const std::string& error);
// What the user must do where this host is the cause, or "" where the build is.
std::string remedy_on_this_host(const std::string& error, const Layout& layout);
std::string remedy_in_the_build(const std::string& error);

}  // namespace vt
