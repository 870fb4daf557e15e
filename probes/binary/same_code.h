#pragma once

#include "harness/os/files.h"

namespace vt {

// Whether two libraries came from one link. Installing changes search paths and may strip, which does not
// count.
bool have_same_code(const fs::path& first, const fs::path& second);

}  // namespace vt
