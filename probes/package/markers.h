#pragma once

#include "harness/model/platform.h"

namespace vt {

// Whether pip may install a dependency with this environment marker on that platform, with no extra asked
// for. `python` is its version, or "". What is not known, or cannot be read, may hold.
bool marker_may_hold(const std::string& marker, Os os, const OrOther<Arch>& arch,
                     const std::string& python = "");

}  // namespace vt
