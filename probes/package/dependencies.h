#pragma once

#include "harness/model/text.h"

namespace vt {

// Whether one of a wheel's declared dependencies installs the library with this file name.
bool is_supplied_by(const Strings& dependencies, const std::string& library);

}  // namespace vt
