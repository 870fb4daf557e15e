#include "suites/worker/ops/table.h"

#include <list>
#include <set>
#include "harness/protocol/needs.h"
#include "suites/worker/ops/operator_check.h"

namespace vt::ops {
namespace {

Check check_on_device(const Operator& entry, const cases::Options& options, const std::string& device) {
  const bool is_in_sweep = options.check.empty();
  Check check{.id = device + (is_in_sweep ? "/ops/" : "/") + entry.name,
              .needs = options.needs + ' ' + device + (is_in_sweep ? ' ' + needs::kSuiteNamed : ""),
              .relies_on = options.relies_on + (options.check == "copy" ? "" : ' ' + device + "/copy")};
  if (!options.library.empty()) {
    check.fix =
        "This check needs " + options.library +
        ", or on ROCm its counterpart. A file of it may be missing, damaged, or of another version than "
        "PyTorch was built for. Install it again, and look for another copy on the library path.";
  }
  return check;
}

Check check_on_cpu(const Operator& entry, const cases::Options& options) {
  return {.id = entry.id,
          .needs = options.needs + (options.is_first_call ? ' ' + needs::kFreshProcess : ""),
          .relies_on = options.relies_on};
}

// The first case of a check says what it needs.
void add_case(const Case& one) {
  struct Entry {
    Operator cases;
    std::set<std::string> devices{};  // that have a check of them
  };
  static std::map<std::string, Entry> entries;
  const cases::Options& options = one.row.options;
  const std::string name = options.check.empty() ? cases::subject_of(one.program) : options.check;
  const std::string id = options.group + '/' + name + (options.part.empty() ? "" : '/' + options.part);
  Entry& entry = entries.try_emplace(options.check.empty() ? id : name, Entry{{name, id}}).first->second;
  entry.cases.cases.push_back(one);
  if (entry.devices.size() == 3) return;
  for (const auto& device : options.devices) {
    const bool is_cpu = device == "cpu";
    if ((!is_cpu && options.group != "ops") || !entry.devices.insert(device).second) continue;
    add_check(
        is_cpu ? check_on_cpu(entry.cases, options) : check_on_device(entry.cases, options, device),
        [&entry, device = is_cpu ? "" : device] { check_operator(entry.cases, device); }, one.place);
  }
}

VT_CHECK_TABLE {
  static std::list<std::vector<cases::Row>> files;
  for (const auto& [name, text] : built_in_case_files()) {
    for (const auto& row : files.emplace_back(cases::read_rows(text, name))) {
      for (const auto& program : row.programs) add_case({row, program, {name, row.line}});
    }
  }
}

}  // namespace
}  // namespace vt::ops
