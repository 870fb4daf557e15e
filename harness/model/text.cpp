#include "harness/model/text.h"

namespace vt {
namespace {

constexpr auto kNotFound = std::string_view::npos;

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

std::string shell_quote(const std::string& word) {
  const auto has_only = [&](const std::string& signs) {
    return !word.empty() &&
           lower(word).find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789" + signs) == kNotFound;
  };
#ifdef _WIN32
  // For PowerShell, which also takes curly quotes for straight ones, and a comma for a list.
  std::string text = word;
  for (const std::string quote : {"'", "\u2018", "\u2019", "\u201a", "\u201b"})
    text = replace_all(text, quote, quote + quote);
  return has_only("_-+=./:\\") ? word : '\'' + text + '\'';
#else
  return has_only("_-+=./,:@%") ? word : '\'' + replace_all(word, "'", "'\\''") + '\'';
#endif
}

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

std::optional<bool> parse_bool(std::string_view text) {
  const std::string word = lower(trim(text));
  if (is_one_of(word, {"1", "on", "yes", "y", "true", "t", "enable", "enabled"})) return true;
  if (is_one_of(word, {"0", "off", "no", "n", "false", "f", "disable", "disabled", "ignore"}) ||
      word.ends_with("notfound")) {
    return false;
  }
  return std::nullopt;
}

}  // namespace vt
