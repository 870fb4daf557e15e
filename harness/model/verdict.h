#pragma once

#include "harness/model/report.h"
#include "harness/model/request.h"

namespace vt {

// Turns raw results into the report's last word: known upstream bugs, waivers, --strict, one
// telling of each cause, the order, the commands to rerun, and the verdict.
void conclude(Report& report, const Request& request);

}  // namespace vt
