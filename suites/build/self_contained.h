#pragma once

#include "harness/model/report.h"
#include "probes/install/borrowing.h"

namespace vt {

inline const std::string kSelfContained = "build/self-contained";

// A package that works only because this machine has a library of the right name fails on the next.
Observation assess_borrowing(const Borrowing& borrowing);

}  // namespace vt
