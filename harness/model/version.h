#pragma once

#include <compare>
#include <string>
#include <string_view>

namespace vt {

// Compares the leading dotted numbers; missing parts are zero.
std::strong_ordering compare_versions(std::string_view left, std::string_view right);
// The left one if they are equal.
std::string newer_version(const std::string& left, const std::string& right);
// "2.6.0" of 2.6.0a0+git1eba9b3.
std::string leading_numbers(const std::string& version);

}  // namespace vt
