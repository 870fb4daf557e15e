#pragma once

#include "harness/model/platform.h"

namespace vt {

// Whether pip may install a dependency with this environment marker on that platform, with no extra asked
// for. What depends on the version of Python or of the OS, or cannot be read, may hold.
bool marker_may_hold(const std::string& marker, Os os, const OrOther<Arch>& arch);

}  // namespace vt
