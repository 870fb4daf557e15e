#include "suites/worker/ops/table.h"

#include <algorithm>
#include <cstdlib>
#include <list>
#include "suites/worker/ops/operator_check.h"

namespace vt::ops {
namespace {

// The operator's first case says what the check needs.
void add_checks_of(const Operator& entry, const std::string& prefix, const std::string& device) {
  const Case& first = entry.cases[0];
  const bool needs_device = !device.empty() && device != "cpu";
  const cases::Options& options = first.row.options;
  add_check(
      {.id = prefix + entry.name + (options.part.empty() ? "" : '/' + options.part),
       .needs = options.needs + (needs_device ? ' ' + device : "") +
                (options.is_first_call ? " fresh-process" : ""),
       .relies_on = options.relies_on},
      [&entry, device] { check_operator(entry, device); }, first.place);
}

void add_case(const Case& one) {
  static std::map<std::string, Operator> operators;
  const std::string prefix = one.row.options.group + '/';
  const std::string name = cases::subject_of(one.program);
  Operator& entry =
      operators.try_emplace(prefix + name + '/' + one.row.options.part, Operator{name}).first->second;
  entry.cases.push_back(one);
  if (entry.cases.size() == 1) add_checks_of(entry, prefix, "");
  if (prefix != "ops/" || !suits_devices(one) ||
      std::any_of(entry.cases.begin(), entry.cases.end() - 1, suits_devices))
    return;
  for (const std::string device : {"mps", "cuda"}) add_checks_of(entry, device + "/ops/", device);
  // Lets a machine with no GPU test this. It is filed under `tensor`, so no device passes.
  if (const char* which = std::getenv("VERIFY_TORCH_DEVICE_CHECKS_ON_CPU");
      which != nullptr && which == std::string("ops"))
    add_checks_of(entry, "tensor/device-ops/", "cpu");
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
