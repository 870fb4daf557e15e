#pragma once

// Cutting and filling in the text of a case. Nothing here looks inside quotes or cuts through brackets.

#include <map>
#include <string>
#include <string_view>
#include <vector>

namespace vt::cases {

using Texts = std::vector<std::string>;

// A row may not expand to more cases than this, nor a case to more characters.
inline constexpr std::size_t kMostChoices = 5000;
inline constexpr std::size_t kLongestCase = 20000;

// These throw std::invalid_argument, with the cause.
void require_balanced(std::string_view text);
void require_short(std::string_view text);
void require_few(std::size_t case_count);
// A whole number above 0, which is part of `whole`.
int count_in(std::string_view text, const std::string& whole);
// The text once for each way to settle its `a | b`.
Texts each_choice(const std::string& text);

std::string_view trimmed(std::string_view text);
// The first place of `mark` outside all brackets, or npos.
std::size_t find_outside(std::string_view text, std::string_view mark);
// The trimmed parts between such places.
Texts split_outside(std::string_view text, std::string_view mark);
bool is_name(std::string_view text);

// What a name stands for. One with parameters is written like a call.
struct Meaning {
  std::string text;
  Texts parameters{};
};
using Names = std::map<std::string, Meaning, std::less<>>;

// A name before `=` is a keyword or a new variable, and stays. Throws std::invalid_argument.
std::string with_names_replaced(std::string_view text, const Names& names);

}  // namespace vt::cases
