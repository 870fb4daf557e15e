#pragma once

// Phrases for messages. Longer ones are written with fmt::format.

#include <spdlog/fmt/fmt.h>
#include "harness/model/text.h"

namespace vt {

// "a, b, c and 4 more"
std::string first_few(const Strings& items, std::size_t shown = 3);
// "1 file", "2 files"
std::string count_of(std::size_t count, const std::string& noun);
// With a decimal point in every locale.
std::string fixed(double value, int decimals);
// In Markdown. Nothing in the text can end it.
std::string code_block(const std::string& text, const std::string& language = "text");
// "1.5 MB"
std::string size_text(std::uint64_t bytes);
// " (did you mean X?)" if a candidate is within two edits of `word`, ignoring case; else "".
std::string suggestion(const std::string& word, const Strings& candidates);

}  // namespace vt
