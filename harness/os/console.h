#pragma once

#include <optional>
#include <string_view>

namespace vt {

enum class Stream { Output, Error };

// Opens the null device on any closed standard stream, so that no file of ours takes its place. On Windows,
// sets the console to UTF-8 and colour.
void prepare_standard_streams();
// Throws Unverified if it cannot be written, unless its reader has only gone away.
void print(Stream stream, std::string_view text);
bool is_terminal(Stream stream);
// In characters; nothing where the stream is no terminal.
std::optional<std::size_t> terminal_width(Stream stream);

}  // namespace vt
