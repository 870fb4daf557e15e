#pragma once

#include "harness/model/report.h"

namespace vt {

// Turns a failure that PyTorch's source has in this version, however it is built, into a warning.
void mark_known_bug(Result& result, const std::string& torch_version);

}  // namespace vt
