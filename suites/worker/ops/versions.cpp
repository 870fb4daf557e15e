#include "suites/worker/ops/versions.h"

#include <cstdlib>
#include <sstream>
#include <unordered_set>

namespace vt::ops {
namespace {

std::pair<int, int> major_and_minor(const std::string& version) {
  return {std::stoi(version), std::stoi(version.substr(version.find('.') + 1))};
}

// Each line is "WHEN DTYPE,DTYPE NAME NAME'...". WHEN is such as <2.4 or >2.9, and ' marks a backward pass.
std::unordered_set<std::string> read_table() {
  std::unordered_set<std::string> table;
  const auto loaded = major_and_minor(libtorch::version());
  std::istringstream lines(kLacking);
  for (std::string when, dtypes, names; lines >> when >> dtypes && std::getline(lines, names);) {
    if (when[0] == '<' && loaded >= major_and_minor(when.substr(1))) continue;
    if (when[0] == '>' && loaded <= major_and_minor(when.substr(1))) continue;
    std::istringstream words(names);
    for (std::string name; words >> name;) {
      std::istringstream each(dtypes);
      for (std::string dtype; std::getline(each, dtype, ',');) table.insert(name + ' ' + dtype);
    }
  }
  return table;
}

}  // namespace

bool is_before(const std::string& version) {
  static const auto loaded = major_and_minor(libtorch::version());
  return loaded < major_and_minor(version);
}

bool lists_errors() {
  static const bool is_set = std::getenv("VERIFY_TORCH_LIST_ERRORS") != nullptr;
  return is_set;
}

Expected is_expected_to_work(const std::string& name, DType dtype, Pass pass) {
  static const auto lacking = read_table();
  static const bool is_newer = major_and_minor(kNewestKnownVersion) < major_and_minor(libtorch::version());
  const bool is_lacking = lacking.contains(name + " all") || lacking.contains(name + ' ' + name_of(dtype)) ||
                          (pass == Pass::Backward && (lacking.contains(name + "' all") ||
                                                      lacking.contains(name + "' " + name_of(dtype))));
  if (is_lacking || lists_errors() || is_before(kOldestKnownVersion)) return Expected::No;
  return is_newer ? Expected::Probably : Expected::Yes;
}

}  // namespace vt::ops
