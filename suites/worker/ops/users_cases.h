#pragma once

// The cases of --cases, which the supervisor has read and expanded.

#include "suites/worker/ops/program.h"
#include "suites/worker/ops/table.h"

namespace vt::ops {

// Each is one check, and one kernel to time.
const std::vector<Operator>& users_operators();

std::string needs_of(const Operator& entry);
// Of all its inputs together.
double number_count(const Program& program);

// Loads those of --extension, at the first call. Gives what kept one from loading, or "".
const std::string& load_users_libraries();

}  // namespace vt::ops
