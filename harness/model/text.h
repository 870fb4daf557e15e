#pragma once

#include <algorithm>
#include <compare>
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
// "a, b, c and 4 more"
std::string first_few(const Strings& items, std::size_t shown = 3);
std::string count_of(std::size_t count, const std::string& noun);
std::string replace_all(std::string text, std::string_view from, std::string_view to);
// The text between the first `open` and the next `close` (or the end); "" without `open`.
std::string between(std::string_view text, std::string_view open, std::string_view close);
std::string first_line(std::string_view text);
std::string last_lines(std::string_view text, std::size_t count);
std::string file_name(std::string_view path);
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

// The candidate within two edits of `word`, ignoring case, or "".
std::string closest(const std::string& word, const Strings& candidates);
// " (did you mean X?)", or "".
std::string suggestion(const std::string& word, const Strings& candidates);

// Compares the leading dotted numbers; missing parts are zero.
std::strong_ordering compare_versions(std::string_view left, std::string_view right);
std::optional<bool> parse_bool(std::string_view text);

// Valid UTF-8 that cannot steer a terminal: other bytes become \xNN. Newlines and tabs stay.
std::string printable(std::string_view bytes);
// Text as editors save it (a BOM, UTF-16, CRLF or CR) as UTF-8 with \n.
std::string normalised_text(std::string_view bytes);
std::string shell_quote(const std::string& word);
// With a decimal point in every locale.
std::string fixed(double value, int decimals);
std::string size_text(std::uint64_t bytes);
// For cache keys: not proof against forgery.
std::string fingerprint(std::string_view bytes);

}  // namespace vt
