#pragma once

#include "harness/model/report.h"
#include "harness/model/request.h"
#include "harness/toolchain/installation.h"

namespace vt {

// Does all that the request asks. It does not throw: what goes wrong is in the report.
Report verify(const Request& request, const Installation& installation);

}  // namespace vt
