#include "harness/reproducer/programs.h"

#include <nlohmann/json.hpp>
#include "harness/model/encoding.h"

namespace vt {

std::string opening_comment(const Reproducer& reproducer, const std::string& mark, const Strings& commands) {
  Strings lines{"Fails while this fault is there, and exits with 0 on a healthy build.", ""};
  for (const auto& part : reproducer.description) {
    for (const auto& line : split(printable(part), "\n")) lines.push_back("  " + line);
  }
  lines.emplace_back();
  for (const auto& command : commands) lines.push_back(replace_all(printable(command), "\n", " "));
  std::string text;
  for (auto& line : lines) {
    // In C++, a backslash at its end would draw the next line into the comment.
    line.erase(line.find_last_not_of("\\ \t") + 1);
    text += mark + (line.empty() ? "" : " ") + line + '\n';
  }
  return text;
}

std::string command_line(const Reproducer& reproducer, const std::string& command) {
  std::string line;
  for (const auto& [name, value] : reproducer.variables) {
    const std::string pair = join({name, value}, "=");
    line += reproducer.is_for_windows ? "set \"" + pair + "\" && " : pair + ' ';
  }
  return line + (reproducer.launcher.empty() ? "" : reproducer.launcher + ' ') + command;
}

std::string wrapped_list(const Strings& items, std::size_t indent) {
  constexpr std::size_t kWidth = 100;
  std::string text = join(items, ", ");
  if (text.size() < kWidth / 2) return text;
  text.clear();
  std::size_t column = kWidth;
  for (const auto& item : items) {
    if (column + item.size() >= kWidth) {
      text += '\n' + std::string(indent - 1, ' ');
      column = indent;
    }
    text += ' ' + item + ',';
    column += item.size() + 2;
  }
  text.pop_back();
  return text;
}

std::string variable(const std::string& tensor) { return 'x' + tensor; }

Strings variables(const Strings& tensors) {
  Strings names = tensors;
  std::transform(names.begin(), names.end(), names.begin(), variable);
  return names;
}

std::string string_literal(const std::string& text) { return nlohmann::json(printable(text)).dump(); }

bool is_integer_dtype(const std::string& dtype) { return contains(dtype, "int") || dtype == "bool"; }

}  // namespace vt
