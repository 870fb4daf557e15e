#include "suites/worker/ops/versions.h"

#include <algorithm>
#include <sstream>
#include <unordered_map>
#include "harness/worker/runner/source_version.h"

namespace vt::ops {
namespace {

// Each line is "WHEN DTYPE,DTYPE NAME NAME'... -- ERROR". WHEN is such as <2.4 or >2.9, and ' marks a
// backward pass. ERROR is the start of the error, where that is not one of the usual ones.
std::unordered_multimap<std::string, std::string> read_table() {
  std::unordered_multimap<std::string, std::string> table;
  std::istringstream lines(kLacking);
  for (std::string when, dtypes, rest; lines >> when >> dtypes && std::getline(lines, rest);) {
    if (when[0] == '<' ? !is_before(when.substr(1)) : !is_after(when.substr(1))) continue;
    const auto dashes = rest.find(" -- ");
    const std::string error = dashes == std::string::npos ? "" : rest.substr(dashes + 4);
    std::istringstream words(rest.substr(0, dashes));
    for (std::string name; words >> name;) {
      std::istringstream each(dtypes);
      for (std::string dtype; std::getline(each, dtype, ',');) table.emplace(name + ' ' + dtype, error);
    }
  }
  return table;
}

}  // namespace

bool says_it_is_absent(const std::string& error) {
  return error.starts_with("there is no operator ") || error.starts_with("no overload of ") ||
         error.starts_with("Could not run 'aten::") ||
         (error.starts_with('"') && error.find("\" not implemented for '") != std::string::npos);
}

bool is_known_to_lack(const std::string& name, DType dtype, Pass pass, const std::string& error) {
  static const auto lacking = read_table();
  const auto has_row = [&](const std::string& key) {
    const auto [first, last] = lacking.equal_range(key);
    return std::any_of(first, last, [&](const auto& row) {
      return says_it_is_absent(error) || (!row.second.empty() && error.starts_with(row.second));
    });
  };
  const auto lacks = [&](const std::string& part) {
    return has_row(part + " all") || has_row(part + ' ' + name_of(dtype));
  };
  return lacks(name) || (pass == Pass::Backward && lacks(name + '\''));
}

}  // namespace vt::ops
