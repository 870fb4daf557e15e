#pragma once

// Cutting, joining and matching strings.

#include <algorithm>
#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace vt {

using Strings = std::vector<std::string>;
using StringMap = std::map<std::string, std::string>;

std::string trim(std::string_view text);
std::string lower(std::string_view text);
std::string upper(std::string_view text);
// Leaves out empty parts.
Strings split(std::string_view text, std::string_view separators);
std::string join(const Strings& parts, std::string_view separator);
std::string replace_all(std::string text, std::string_view from, std::string_view to);
// The text between the first `open` and the next `close` (or the end); "" without `open`.
std::string between(std::string_view text, std::string_view open, std::string_view close);
std::string first_line(std::string_view text);
std::string last_lines(std::string_view text, std::size_t count);
std::string file_name(std::string_view path);
std::string shell_quote(const std::string& word);
std::string value_or_empty(const StringMap& map, const std::string& key);

inline bool contains(std::string_view text, std::string_view part) {
  return text.find(part) != std::string_view::npos;
}
inline bool is_one_of(std::string_view item, const Strings& list) {
  return std::find(list.begin(), list.end(), item) != list.end();
}

// `*` matches anything, slashes too; `?` matches one character.
bool glob_matches(std::string_view pattern, std::string_view text);
bool any_glob_matches(const Strings& patterns, std::string_view text);

std::optional<bool> parse_bool(std::string_view text);

}  // namespace vt
