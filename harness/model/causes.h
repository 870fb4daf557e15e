#pragma once

// Which findings have one cause, and which of them to read first.

#include "harness/model/blame.h"

namespace vt {

// A check with a lower depth tests what those with a higher one are built on.
int depth_of(const std::string& id);

// Whether a fault of a check that another relies on accounts for this fault of that other.
bool explains(const Ruling& root, const Observation& fault);

// Equal for rulings that evidence ties together, and "" where there is none.
std::string cause_of(const Ruling& ruling);

}  // namespace vt
