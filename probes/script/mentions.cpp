#include "probes/script/mentions.h"

#include "probes/script/cmake_definitions.h"

namespace vt {
namespace {

std::string_view without_comment(std::string_view line) {
  char quote = 0;
  for (std::size_t at = 0; at < line.size(); ++at) {
    const char letter = line[at];
    if (quote == 0 && letter == '#' && (at == 0 || line[at - 1] == ' ' || line[at - 1] == '\t'))
      return line.substr(0, at);
    if (letter == '"' || letter == '\'') quote = quote == 0 ? letter : quote == letter ? '\0' : quote;
  }
  return line;
}

std::string_view after_any_of(std::string_view text, const char* letters) {
  return text.substr(std::min(text.find_first_not_of(letters), text.size()));
}

// `before` and `after` are the rest of the name's line.
Mention classify(std::string name, std::string_view before, std::string_view after) {
  const bool has_default = after.starts_with(":=") || after.starts_with('=');
  if (before.ends_with('$') || before.ends_with("$(") || before.ends_with('%') ||
      (before.ends_with("${") && !has_default))
    return {std::move(name)};
  after = after_any_of(after, "\"'\\] \t");
  if (after.starts_with("==") || after.starts_with("!=")) return {std::move(name)};
  for (const std::string_view type : {":BOOL=", ":STRING="}) {
    if (after.starts_with(type)) after.remove_prefix(type.size() - 1);
  }
  const std::string_view rest = after_any_of(after, ":?+=");
  const std::string_view start = after_any_of(rest, "\"'\\ \t");
  const std::string value(start.substr(0, start.find_first_of("\"'\\ \t;,)}")));
  // As in Docker's ENV and CMake's set(), a space may stand for the sign.
  return {std::move(name), 0, rest.size() < after.size() || parse_bool(value).has_value(), value};
}

void add_mentions(std::string_view line, int number, std::vector<Mention>& found) {
  constexpr std::size_t kReach = 200;
  for (std::size_t end = 0; end < line.size(); ++end) {
    std::size_t start = end;
    while (end < line.size() && is_name_character(line[end])) ++end;
    // As in -DNAME and \nNAME.
    const std::string_view before = line.substr(0, start);
    if (end > start && (before.ends_with('-') || before.ends_with('\\')) &&
        ((line[start] == 'D' && line.substr(start, end - start) != "DEBUG") || line[start] >= 'a'))
      ++start;
    const std::string name(line.substr(start, end - start));
    if (name.empty() || name != upper(name)) continue;
    found.push_back(classify(name, line.substr(0, start), line.substr(end, kReach)));
    found.back().line = number;
  }
}

}  // namespace

std::vector<Mention> find_mentions(std::string_view text) {
  std::vector<Mention> found;
  for (int number = 0; !text.empty(); ++number) {
    const std::size_t length = std::min(text.find('\n'), text.size());
    add_mentions(without_comment(text.substr(0, length)), number, found);
    text.remove_prefix(std::min(length + 1, text.size()));
  }
  return found;
}

}  // namespace vt
