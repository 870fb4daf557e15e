#pragma once

#include <compare>
#include <string_view>

namespace vt {

// Compares the leading dotted numbers; missing parts are zero.
std::strong_ordering compare_versions(std::string_view left, std::string_view right);

}  // namespace vt
