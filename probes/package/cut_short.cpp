#include "probes/package/cut_short.h"

#include <algorithm>

#include "harness/model/text.h"

namespace vt {
namespace {

constexpr auto kNowhere = std::string_view::npos;

// Of the comment or literal that starts here. kNowhere if it never ends, and `at` if none starts here.
std::size_t end_of_comment_or_literal(std::string_view text, std::size_t at) {
  const auto after = [&](std::string_view closing, std::size_t from) {
    const auto end = text.find(closing, from);
    return end == kNowhere ? end : end + closing.size();
  };
  const std::string_view rest = text.substr(at);
  if (rest.starts_with("//")) return std::min(text.find('\n', at), text.size());
  if (rest.starts_with("/*")) return after("*/", at + 2);
  if (rest.starts_with("R\"")) return after(')' + between(rest.substr(0, 20), "\"", "(") + '"', at);
  if (rest[0] != '"' && rest[0] != '\'') return at;
  for (std::size_t i = 1; i < rest.size() && rest[i] != '\n'; i += rest[i] == '\\' ? 2 : 1) {
    if (rest[i] == rest[0]) return at + i + 1;
  }
  return at;  // an apostrophe, or a separator of digits
}

// With continued lines joined.
std::optional<std::string> code_of(std::string_view text) {
  std::string code;
  code.reserve(text.size());
  for (std::size_t at = 0; at < text.size();) {
    const char letter = text[at];
    const bool may_open = letter == '/' || letter == 'R' || letter == '"' || letter == '\'';
    const std::size_t end = may_open ? end_of_comment_or_literal(text, at) : at;
    if (end == kNowhere) return std::nullopt;
    if (end > at) {
      at = end;
    } else if (letter == '\\') {
      at = std::min(text.find_first_not_of('\r', at + 1), text.size()) + 1;
    } else {
      code += text[at++];
    }
  }
  return code;
}

}  // namespace

bool seems_cut_short(std::string_view header) {
  const auto code = code_of(header);
  if (header.empty() || header.find('\0') != kNowhere || !code) return true;
  std::vector<bool> in_later_branch;  // for each open condition; only its first branch is counted
  std::ptrdiff_t open_brackets = 0;
  char last = ';';
  for (const auto& whole_line : split(*code, "\n")) {
    const std::string line = trim(whole_line);
    if (line.starts_with('#')) {
      const std::string directive = trim(line.substr(1));
      if (directive.starts_with("if")) in_later_branch.push_back(false);
      if (directive.starts_with("el") && !in_later_branch.empty()) in_later_branch.back() = true;
      if (directive.starts_with("endif") && !in_later_branch.empty()) in_later_branch.pop_back();
    } else if (!line.empty() && std::count(in_later_branch.begin(), in_later_branch.end(), true) == 0) {
      for (const char letter : line)
        open_brackets += letter == '{' || letter == '(' ? 1 : letter == '}' || letter == ')' ? -1 : 0;
      last = line.back();
    }
  }
  return !in_later_branch.empty() || open_brackets > 0 || (last != ';' && last != '}' && last != ')');
}

}  // namespace vt
