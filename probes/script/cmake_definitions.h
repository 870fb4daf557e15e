#pragma once

#include "probes/script/assignments.h"

namespace vt {

// Stands for a part of a value that only running the script would tell.
inline constexpr char kUnknownPart = '\x01';

bool is_name_character(char letter);
bool is_name(std::string_view text);
// What is inside the quotes that `text` starts with, or else `text`.
std::string unquoted(const std::string& text);

// Each -DNAME=VALUE in the value of `arguments`. One with an unknown part takes their doubt.
Assignments cmake_definitions(const Assignment& arguments);

}  // namespace vt
