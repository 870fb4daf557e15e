#pragma once

#include "harness/model/text.h"

namespace vt {

// Breaks the text between words, so that no line is wider than `width` unless one word is. The first
// line starts with `lead`, and the others with as many spaces, plus those that the text began with.
// A width of 0 breaks nothing.
std::string wrapped(const std::string& lead, const std::string& text, std::size_t width);
// In characters, for UTF-8 that may have colour codes.
std::size_t shown_width(const std::string& text);

}  // namespace vt
