#pragma once

#include <functional>

#include "harness/model/report.h"
#include "harness/toolchain/subject.h"

namespace vt {

// Where checks failed and a variable of the user's environment could be the cause, runs them again
// without it. A failure that then goes away becomes `blocked`, and names the variable.
void rule_out_environment(const Subject& subject, const std::optional<Runtime>& runtime,
                          const std::function<Results(const Subject&)>& run_again, Results& results);

}  // namespace vt
