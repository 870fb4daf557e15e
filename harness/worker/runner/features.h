#pragma once

#include <string>
#include <vector>

namespace vt {

// What the loaded build and this host offer, by the names that a check's needs use.
std::vector<std::string> features();

}  // namespace vt
