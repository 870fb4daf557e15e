#pragma once

#include "harness/model/report.h"
#include "harness/model/request.h"

namespace vt {

// Finishes a report. It applies known bugs, waivers and --strict, groups failures by cause, sorts them, adds
// the commands to rerun, and sets the verdict.
void conclude(Report& report, const Request& request);

}  // namespace vt
