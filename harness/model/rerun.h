#pragma once

#include "harness/model/report.h"
#include "harness/model/request.h"

namespace vt {

// Gives each result that needs attention the command that shows it again.
void add_rerun_commands(Results& results, const Request& request, const std::string& torch_path);

}  // namespace vt
