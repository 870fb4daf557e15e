#pragma once

#include <string>
#include <vector>

namespace vt {

// What the loaded build and this host offer, by the names that a check's needs use.
std::vector<std::string> features();

// ATen's and the quantised operators. One counts once, with its overloads, in-place and backward forms.
int operator_count();

}  // namespace vt
