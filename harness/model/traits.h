#pragma once

// What may explain a difference in speed between two builds.

#include "harness/model/facts.h"

namespace vt {

// Of a build that was loaded.
StringMap describe_for_speed(const Build& build);

struct Difference {
  std::string trait;
  std::string before;  // of compiler flags, only those that the other side lacks
  std::string after;
};
// A trait that one side does not know is no difference.
std::vector<Difference> differences(const StringMap& before, const StringMap& after);

}  // namespace vt
