#include "harness/model/text.h"

#include <cmath>
#include <numeric>

namespace vt {
namespace {

constexpr auto kNotFound = std::string_view::npos;
constexpr std::string_view kHexDigits = "0123456789abcdef";

// Counts a swap of neighbours as one edit.
std::size_t edit_distance(const std::string& a, const std::string& b) {
  std::vector<std::vector<std::size_t>> cost(a.size() + 1, std::vector<std::size_t>(b.size() + 1));
  std::iota(cost[0].begin(), cost[0].end(), 0);
  for (std::size_t i = 1; i <= a.size(); ++i) {
    cost[i][0] = i;
    for (std::size_t j = 1; j <= b.size(); ++j) {
      cost[i][j] = std::min(
          {cost[i - 1][j] + 1, cost[i][j - 1] + 1, cost[i - 1][j - 1] + (a[i - 1] == b[j - 1] ? 0 : 1)});
      if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1]) {
        cost[i][j] = std::min(cost[i][j], cost[i - 2][j - 2] + 1);
      }
    }
  }
  return cost.back().back();
}

std::uint64_t take_version_part(std::string_view& text) {
  std::uint64_t number = 0;
  for (; !text.empty() && text[0] >= '0' && text[0] <= '9'; text.remove_prefix(1))
    number = number * 10 + (text[0] - '0');
  text = text.starts_with('.') ? text.substr(1) : std::string_view();
  return number;
}

// The length of the harmless character at the start of the text, or 0.
std::size_t printable_length(std::string_view text) {
  const auto lead = static_cast<unsigned char>(text[0]);
  if (lead < 0x80) return (lead >= 0x20 && lead != 0x7f) || lead == '\n' || lead == '\t' ? 1 : 0;
  const std::size_t length = lead >= 0xf0 ? 4 : lead >= 0xe0 ? 3 : 2;
  if (lead < 0xc2 || lead > 0xf4 || text.size() < length) return 0;
  std::uint32_t code = lead & (0x7fU >> length);
  for (std::size_t i = 1; i < length; ++i) {
    const auto next = static_cast<unsigned char>(text[i]);
    if ((next & 0xc0U) != 0x80) return 0;
    code = code << 6U | (next & 0x3fU);
  }
  const std::uint32_t least = length == 2 ? 0xa0 : length == 3 ? 0x800 : 0x10000;
  const bool surrogate = code >= 0xd800 && code <= 0xdfff;
  const bool reorders_text = (code >= 0x202a && code <= 0x202e) || (code >= 0x2066 && code <= 0x2069);
  return code < least || code > 0x10ffff || surrogate || reorders_text || (code | 1U) == 0xffff ? 0 : length;
}

std::string from_utf16(std::string_view bytes, bool little_endian) {
  const auto unit_at = [&](std::size_t i) -> std::uint32_t {
    return static_cast<unsigned char>(bytes[i + (little_endian ? 1 : 0)]) << 8U |
           static_cast<unsigned char>(bytes[i + (little_endian ? 0 : 1)]);
  };
  std::string text;
  for (std::size_t i = 0; i + 1 < bytes.size(); i += 2) {
    std::uint32_t code = unit_at(i);
    if ((code & 0xfc00U) == 0xd800 && i + 3 < bytes.size()) {
      i += 2;
      code = 0x10000 + ((code & 0x3ffU) << 10U | (unit_at(i) & 0x3ffU));
    }
    const unsigned following = code < 0x80 ? 0 : code < 0x800 ? 1 : code < 0x10000 ? 2 : 3;
    text += static_cast<char>(following == 0 ? code : 0xff80U >> following | code >> 6 * following);
    for (unsigned k = following; k-- > 0;) text += static_cast<char>(0x80U | (code >> 6 * k & 0x3fU));
  }
  return text;
}

std::string with_case(std::string_view text, char from, char to) {
  std::string result(text);
  for (char& letter : result) {
    if (letter >= from && letter <= from + 25) letter = static_cast<char>(letter - from + to);
  }
  return result;
}

}  // namespace

std::string trim(std::string_view text) {
  const auto first = text.find_first_not_of(" \t\r\n");
  return first == kNotFound ? ""
                            : std::string(text.substr(first, text.find_last_not_of(" \t\r\n") - first + 1));
}

std::string lower(std::string_view text) { return with_case(text, 'A', 'a'); }
std::string upper(std::string_view text) { return with_case(text, 'a', 'A'); }

Strings split(std::string_view text, std::string_view separators) {
  Strings parts;
  for (auto start = text.find_first_not_of(separators); start != kNotFound;) {
    const auto end = text.find_first_of(separators, start);
    parts.emplace_back(text.substr(start, end - start));
    start = text.find_first_not_of(separators, end);
  }
  return parts;
}

std::string join(const Strings& parts, std::string_view separator) {
  std::string text;
  for (const auto& part : parts) text.append(&part == parts.data() ? "" : separator).append(part);
  return text;
}

std::string first_few(const Strings& items, std::size_t shown) {
  if (items.size() <= shown + 1) return join(items, ", ");
  return join({items.begin(), items.begin() + static_cast<std::ptrdiff_t>(shown)}, ", ") + " and " +
         std::to_string(items.size() - shown) + " more";
}

std::string count_of(std::size_t count, const std::string& noun) {
  const std::string plural = noun.ends_with('y') ? noun.substr(0, noun.size() - 1) + "ies" : noun + 's';
  return std::to_string(count) + ' ' + (count == 1 ? noun : plural);
}

std::string replace_all(std::string text, std::string_view from, std::string_view to) {
  std::string result;
  std::size_t start = 0;
  for (auto at = text.find(from); at != kNotFound; start = at + from.size(), at = text.find(from, start)) {
    result.append(text, start, at - start).append(to);
  }
  return start == 0 ? std::move(text) : result.append(text, start);
}

std::string between(std::string_view text, std::string_view open, std::string_view close) {
  const auto start = text.find(open);
  if (start == kNotFound) return "";
  text.remove_prefix(start + open.size());
  return std::string(text.substr(0, text.find(close)));
}

std::string first_line(std::string_view text) { return std::string(text.substr(0, text.find('\n'))); }

std::string last_lines(std::string_view text, std::size_t count) {
  Strings lines = split(text, "\r\n");
  lines.erase(lines.begin(), lines.end() - static_cast<std::ptrdiff_t>(std::min(count, lines.size())));
  constexpr std::size_t kLongestLine = 400;
  for (auto& line : lines) line.resize(std::min(line.size(), kLongestLine));
  return join(lines, "\n");
}

std::string file_name(std::string_view path) { return std::string(path.substr(path.rfind('/') + 1)); }

std::string value_or_empty(const StringMap& map, const std::string& key) {
  const auto found = map.find(key);
  return found == map.end() ? "" : found->second;
}

bool glob_matches(std::string_view pattern, std::string_view text) {
  std::size_t p = 0;
  std::size_t after_star = kNotFound;
  for (std::size_t t = 0, resume = 0; t < text.size();) {
    if (p < pattern.size() && pattern[p] == '*') {
      after_star = ++p;
      resume = t;
    } else if (p < pattern.size() && (pattern[p] == '?' || pattern[p] == text[t])) {
      ++p;
      ++t;
    } else if (after_star != kNotFound) {
      p = after_star;
      t = ++resume;
    } else {
      return false;
    }
  }
  return pattern.find_first_not_of('*', p) == kNotFound;
}

bool any_glob_matches(const Strings& patterns, std::string_view text) {
  return std::any_of(patterns.begin(), patterns.end(),
                     [&](const auto& pattern) { return glob_matches(pattern, text); });
}

std::string closest(const std::string& word, const Strings& candidates) {
  std::string best;
  std::size_t least = 3;
  for (const auto& candidate : candidates) {
    if (word.size() > candidate.size() + 2) continue;
    if (const auto distance = edit_distance(lower(word), lower(candidate)); distance < least) {
      least = distance;
      best = candidate;
    }
  }
  return best;
}

std::string suggestion(const std::string& word, const Strings& candidates) {
  const std::string best = closest(word, candidates);
  return best.empty() ? "" : " (did you mean " + best + "?)";
}

std::strong_ordering compare_versions(std::string_view left, std::string_view right) {
  while (!left.empty() || !right.empty()) {
    const auto order = take_version_part(left) <=> take_version_part(right);
    if (std::is_neq(order)) return order;
  }
  return std::strong_ordering::equal;
}

std::optional<bool> parse_bool(std::string_view text) {
  const std::string word = lower(trim(text));
  if (is_one_of(word, {"1", "on", "yes", "y", "true", "t", "enable", "enabled"})) return true;
  if (is_one_of(word, {"0", "off", "no", "n", "false", "f", "disable", "disabled", "ignore"}) ||
      word.ends_with("notfound")) {
    return false;
  }
  return std::nullopt;
}

std::string printable(std::string_view bytes) {
  std::string text;
  while (!bytes.empty()) {
    const std::size_t length = printable_length(bytes);
    const auto byte = static_cast<unsigned char>(bytes[0]);
    if (length == 0) text += {'\\', 'x', kHexDigits[byte >> 4U], kHexDigits[byte & 15U]};
    text += bytes.substr(0, length);
    bytes.remove_prefix(std::max<std::size_t>(length, 1));
  }
  return text;
}

std::string normalised_text(std::string_view bytes) {
  const bool little =
      bytes.starts_with("\xff\xfe") || (bytes.size() > 3 && bytes[0] != 0 && bytes[1] == 0 && bytes[3] == 0);
  const bool big =
      bytes.starts_with("\xfe\xff") || (bytes.size() > 3 && bytes[0] == 0 && bytes[1] != 0 && bytes[2] == 0);
  const std::string text = little || big ? from_utf16(bytes, little) : std::string(bytes);
  // Joined files have a BOM at the start of each part.
  return replace_all(replace_all(replace_all(text, "\xef\xbb\xbf", ""), "\r\n", "\n"), "\r", "\n");
}

std::string shell_quote(const std::string& word) {
  const bool plain = !word.empty() && lower(word).find_first_not_of(
                                          "abcdefghijklmnopqrstuvwxyz0123456789_-+=./,:@%") == kNotFound;
  return plain ? word : '\'' + replace_all(word, "'", "'\\''") + '\'';
}

std::string fixed(double value, int decimals) {
  const double scaled = std::fabs(value) * std::pow(10.0, decimals);
  if (!(scaled < 1e18)) return "?";
  std::string digits = std::to_string(std::llround(scaled));
  const auto fraction = static_cast<std::size_t>(decimals);
  if (digits.size() <= fraction) digits.insert(0, fraction + 1 - digits.size(), '0');
  if (fraction > 0) digits.insert(digits.size() - fraction, ".");
  return (value < 0 && scaled >= 0.5 ? "-" : "") + digits;
}

std::string size_text(std::uint64_t bytes) {
  const auto size = static_cast<double>(bytes);
  return size >= 1e9   ? fixed(size / 1e9, 1) + " GB"
         : size >= 1e6 ? fixed(size / 1e6, 1) + " MB"
                       : fixed(size / 1e3, 1) + " kB";
}

// Eight bytes a step, as it runs over every header on every start. Unlike std::hash, it is the
// same on the machine that saves a worker and on the one that uses it.
std::string fingerprint(std::string_view bytes) {
  std::uint64_t hash = bytes.size();
  for (std::size_t i = 0; i < bytes.size(); i += sizeof hash) {
    std::uint64_t word = 0;
    bytes.copy(reinterpret_cast<char*>(&word), sizeof word, i);
    hash = (hash ^ word) * 0x9e3779b97f4a7c15U;
    hash ^= hash >> 29U;
  }
  std::string text;
  for (int digit = 0; digit < 16; ++digit, hash >>= 4U) text += kHexDigits[hash & 15U];
  return text;
}

}  // namespace vt
