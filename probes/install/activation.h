#pragma once

#include "probes/script/assignments.h"

namespace vt {

// What activating the conda environment that `folder` lies in would set, of the variables that `matters`
// takes. Its scripts are read, and never run. Values that reading cannot settle are left out.
Assignments activation_variables(const fs::path& folder, bool (*matters)(const std::string& name));

}  // namespace vt
