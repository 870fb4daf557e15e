#pragma once

#include <string_view>

namespace vt {

// Whether a C++ header seems to have lost its end: it is empty, holds zero bytes, or stops inside a comment,
// a condition, a bracket or a declaration. Macros can fool it, so only a compiler can confirm it.
bool seems_cut_short(std::string_view header);

}  // namespace vt
