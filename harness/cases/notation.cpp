#include "harness/cases/notation.h"

#include <algorithm>
#include <charconv>
#include <stdexcept>

namespace vt::cases {
namespace {

constexpr auto kNowhere = std::string_view::npos;
constexpr std::size_t kDeepest = 40;

bool is_in_word(char letter) {
  return (letter >= 'a' && letter <= 'z') || (letter >= 'A' && letter <= 'Z') ||
         (letter >= '0' && letter <= '9') || letter == '_' || letter == '.';
}

// Calls visit(place, depth) for each character outside quotes, until it returns true. A bracket has the depth
// of what is around it.
template <typename Visit>
std::size_t find_where(std::string_view text, const Visit& visit) {
  int depth = 0;
  bool is_quoted = false;
  for (std::size_t at = 0; at < text.size(); ++at) {
    const char letter = text[at];
    is_quoted = is_quoted != (letter == '\'');
    if (is_quoted) continue;
    if (letter == ')' || letter == ']') --depth;
    if (visit(at, depth)) return at;
    if (letter == '(' || letter == '[') ++depth;
  }
  return kNowhere;
}

struct Stretch {
  std::size_t start = kNowhere;
  std::size_t end = kNowhere;
};

// The whole argument that holds the outermost `|`. An inner one first would repeat the outer one's others.
Stretch outermost_choice(std::string_view text) {
  std::size_t bar = kNowhere;
  int level = static_cast<int>(kDeepest) + 1;
  find_where(text, [&](std::size_t at, int depth) {
    if (text[at] == '|' && depth < level) bar = at, level = depth;
    return false;
  });
  if (bar == kNowhere) return {};
  std::size_t start = 0;
  const std::size_t end = find_where(text, [&](std::size_t at, int depth) {
    const bool separates =
        depth < level || (depth == level && (text[at] == ',' || text[at] == ';' || text[at] == '='));
    if (separates && at < bar) start = at + 1;
    return separates && at > bar;
  });
  return {text.find_first_not_of(' ', start), text.find_last_not_of(' ', end - 1) + 1};
}

void add_each_choice(const std::string& text, Texts& all) {
  const auto [start, end] = text.find('|') == kNowhere ? Stretch() : outermost_choice(text);
  if (start == kNowhere) return all.push_back(text);
  for (const auto& choice : split_outside(std::string_view(text).substr(start, end - start), "|")) {
    if (choice.empty()) throw std::invalid_argument("a | has nothing on one side");
    add_each_choice(text.substr(0, start) + choice + text.substr(end), all);
    require_few(all.size());
  }
}

// Of the word, or of the quoted text or other character, that starts at `start`.
std::size_t end_of_token(std::string_view text, std::size_t start) {
  if (text[start] == '\'') return std::min(text.find('\'', start + 1), text.size() - 1) + 1;
  std::size_t end = start;
  while (end < text.size()) {
    const bool joins = end > start && text[end] == ':' && text.substr(end).starts_with("::");
    if (!joins && !is_in_word(text[end])) break;
    end += joins ? 2 : 1;
  }
  return std::max(end, start + 1);
}

// Takes the arguments off the front of `rest`.
std::string called(const std::string& name, const Meaning& meaning, std::string_view& rest,
                   const Names& names) {
  const std::size_t close = rest.starts_with('(') ? find_outside(rest, ")") : kNowhere;
  const Texts arguments = close == kNowhere ? Texts() : split_outside(rest.substr(1, close - 1), ",");
  if (arguments.size() != meaning.parameters.size())
    throw std::invalid_argument(name + " takes " + std::to_string(meaning.parameters.size()) +
                                " arguments, not " + std::to_string(arguments.size()));
  rest.remove_prefix(close + 1);
  Names bound;
  for (std::size_t i = 0; i < arguments.size(); ++i)
    bound[meaning.parameters[i]] = {with_names_replaced(arguments[i], names)};
  return with_names_replaced(meaning.text, bound);
}

}  // namespace

void require_balanced(std::string_view text) {
  if (std::count(text.begin(), text.end(), '\'') % 2 != 0) throw std::invalid_argument("a ' is not closed");
  std::string open;
  find_where(text, [&](std::size_t at, int /*depth*/) {
    const char letter = text[at];
    if (letter == '(' || letter == '[') open += letter;
    if (open.size() > kDeepest)
      throw std::invalid_argument("its brackets are over " + std::to_string(kDeepest) + " deep");
    if (letter != ')' && letter != ']') return false;
    if (!open.ends_with(letter == ')' ? '(' : '['))
      throw std::invalid_argument(std::string("a ") + letter + " has no partner");
    open.pop_back();
    return false;
  });
  if (!open.empty()) throw std::invalid_argument(std::string("a ") + open.back() + " is not closed");
}

void require_short(std::string_view text) {
  if (text.size() > kLongestCase)
    throw std::invalid_argument("it is longer than " + std::to_string(kLongestCase) + " characters");
}

void require_few(std::size_t case_count) {
  if (case_count > kMostChoices)
    throw std::invalid_argument("it makes more than " + std::to_string(kMostChoices) + " cases");
}

int count_in(std::string_view text, const std::string& whole) {
  int count = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), count);
  if (error != std::errc() || end != text.data() + text.size() || count < 1)
    throw std::invalid_argument(whole + " needs whole numbers above 0");
  return count;
}

Texts each_choice(const std::string& text) {
  Texts all;
  add_each_choice(text, all);
  return all;
}

std::string_view trimmed(std::string_view text) {
  const auto start = text.find_first_not_of(" \t\r");
  return start == kNowhere ? "" : text.substr(start, text.find_last_not_of(" \t\r") + 1 - start);
}

std::size_t find_outside(std::string_view text, std::string_view mark) {
  return find_where(text, [&](std::size_t at, int depth) {
    return depth == 0 && text[at] == mark[0] && text.substr(at).starts_with(mark);
  });
}

Texts split_outside(std::string_view text, std::string_view mark) {
  Texts parts;
  while (true) {
    const std::size_t end = find_outside(text, mark);
    parts.emplace_back(trimmed(text.substr(0, end)));
    if (end == kNowhere) return parts;
    text.remove_prefix(end + mark.size());
  }
}

bool is_name(std::string_view text) {
  return !text.empty() && text[0] > '9' && std::all_of(text.begin(), text.end(), is_in_word);
}

std::string with_names_replaced(std::string_view text, const Names& names) {
  std::string result;
  while (!text.empty()) {
    const std::string_view token = text.substr(0, end_of_token(text, 0));
    text.remove_prefix(token.size());
    const auto found = token[0] > '9' ? names.find(token) : names.end();
    if (found == names.end() || (trimmed(text).starts_with('=') && !trimmed(text).starts_with("==")))
      result += token;
    else
      result += found->second.parameters.empty() ? found->second.text
                                                 : called(found->first, found->second, text, names);
    require_short(result);
  }
  return result;
}

}  // namespace vt::cases
