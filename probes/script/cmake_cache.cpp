#include "probes/script/cmake_cache.h"

#include <sstream>

#include "probes/script/cmake_definitions.h"

namespace vt {

bool is_cmake_cache(const std::string& text, const fs::path& file) {
  return contains(lower(file.filename().string()), "cmakecache") ||
         text.starts_with("# This is the CMakeCache file") ||
         contains(text, "\nCMAKE_CACHEFILE_DIR:INTERNAL");
}

Assignments read_cmake_cache(const std::string& text, const fs::path& file) {
  Assignments entries;
  std::istringstream lines(text);
  int number = 0;
  for (std::string line; std::getline(lines, line);) {
    ++number;
    const std::string name = trim(line.substr(0, line.find_first_of(":=")));
    if (is_name(name) && contains(line, "=") && !contains(line, ":INTERNAL="))
      entries.push_back(
          {name, unquoted(trim(between(line, "=", "\n"))), file.string() + ':' + std::to_string(number)});
  }
  return entries;
}

}  // namespace vt
