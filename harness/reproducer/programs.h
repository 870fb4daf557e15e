#pragma once

// A recording as programs that need nothing but PyTorch.

#include "harness/model/exit.h"
#include "harness/reproducer/recording.h"

namespace vt {

struct Reproducer {
  std::string name;  // of its files, without their extensions
  Recording recording;
  Strings description;     // lines for the opening comment
  StringMap variables{};   // that force a level
  std::string launcher{};  // such as an emulator, as text for a shell
  std::string compiler_flags{};
  bool is_for_windows = false;     // so it is compiled by MSVC, and its commands are for cmd.exe
  std::optional<Ending> ending{};  // of the worker, if it died
  std::string message{};           // of the run that was recorded
};

std::string python_script(const Reproducer& reproducer);
std::string cpp_program(const Reproducer& reproducer);

// What both languages share

// A reproducer of a hang ends itself after this long.
inline constexpr int kSecondsToHang = 60;

// The description and how to run the program, each line after `mark`.
std::string opening_comment(const Reproducer& reproducer, const std::string& mark, const Strings& commands);
// A command with the reproducer's level and launcher before it.
std::string command_line(const Reproducer& reproducer, const std::string& command);
// Separated by commas, and wrapped where it is long.
std::string wrapped_list(const Strings& items, std::size_t indent);
std::string variable(const std::string& tensor);
Strings variables(const Strings& tensors);
std::string string_literal(const std::string& text);
bool is_integer_dtype(const std::string& dtype);

}  // namespace vt
