#pragma once

// A level is a whole CPU: below the host's best one, every library is to see a CPU that has no more than
// that.

#include "harness/model/facts.h"

namespace vt {

bool is_older_cpu(const OrOther<Level>& level, const Host& host);
// The variables that bring ATen, and on an older CPU each backend too, to this level.
StringMap variables_for(Level level, const Host& host);
// "a CPU without AVX2", of an older one.
std::string older_cpu_title(const OrOther<Level>& level);

}  // namespace vt
