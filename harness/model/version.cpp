#include "harness/model/version.h"

#include <cstdint>

namespace vt {
namespace {

std::uint64_t take_version_part(std::string_view& text) {
  std::uint64_t number = 0;
  for (; !text.empty() && text[0] >= '0' && text[0] <= '9'; text.remove_prefix(1))
    number = number * 10 + (text[0] - '0');
  text = text.starts_with('.') ? text.substr(1) : std::string_view();
  return number;
}

}  // namespace

std::strong_ordering compare_versions(std::string_view left, std::string_view right) {
  while (!left.empty() || !right.empty()) {
    const auto order = take_version_part(left) <=> take_version_part(right);
    if (std::is_neq(order)) return order;
  }
  return std::strong_ordering::equal;
}

std::string newer_version(const std::string& left, const std::string& right) {
  return std::is_gt(compare_versions(right, left)) ? right : left;
}

std::string leading_numbers(const std::string& version) {
  return version.substr(0, version.find_first_not_of("0123456789."));
}

}  // namespace vt
