#include "probes/script/cmake_definitions.h"

namespace vt {

bool is_name_character(char letter) {
  return (letter >= 'a' && letter <= 'z') || (letter >= 'A' && letter <= 'Z') ||
         (letter >= '0' && letter <= '9') || letter == '_';
}

bool is_name(std::string_view text) {
  return !text.empty() && std::all_of(text.begin(), text.end(), is_name_character);
}

std::string unquoted(const std::string& text) {
  const bool quoted =
      text.size() >= 2 && (text[0] == '"' || text[0] == '\'') && text.find(text[0], 1) != std::string::npos;
  return quoted ? text.substr(1, text.find(text[0], 1) - 1) : text;
}

Assignments cmake_definitions(const Assignment& arguments) {
  Assignments found;
  const Strings words = split(replace_all(arguments.value, ";-D", " -D"), " \t\n");
  for (std::size_t i = 0; i < words.size(); ++i) {
    const std::string word = unquoted(words[i]);
    if (!word.starts_with("-D")) continue;
    const std::string pair = word == "-D" && i + 1 < words.size() ? words[i + 1] : word.substr(2);
    const std::string name = pair.substr(0, pair.find_first_of(":="));
    if (!is_name(name) || !contains(pair, "=")) continue;
    const std::string value = unquoted(between(pair, "=", "\n"));
    found.push_back({name, value, arguments.source,
                     value.find(kUnknownPart) != std::string::npos ? arguments.doubt : ""});
  }
  return found;
}

// scikit-build-core's "A=1;B:BOOL=ON". A semicolon in a value has a backslash before it.
static Assignments listed_definitions(const Assignment& list) {
  constexpr const char* kStandIn = "\x1f";
  Assignments found;
  for (const auto& item : split(replace_all(list.value, "\\;", kStandIn), ";")) {
    const std::string pair = trim(replace_all(item, kStandIn, ";"));
    const std::string name = trim(pair.substr(0, pair.find_first_of(":=")));
    const std::string value = unquoted(trim(between(pair, "=", "\n")));
    if (is_name(name) && contains(pair, "="))
      found.push_back(
          {name, value, list.source, value.find(kUnknownPart) != std::string::npos ? list.doubt : ""});
  }
  return found;
}

Assignments with_cmake_definitions(const Assignment& assignment) {
  Assignments all = assignment.name.ends_with("CMAKE_ARGS")     ? cmake_definitions(assignment)
                    : assignment.name == "SKBUILD_CMAKE_DEFINE" ? listed_definitions(assignment)
                                                                : Assignments();
  all.push_back(assignment);
  return all;
}

}  // namespace vt
