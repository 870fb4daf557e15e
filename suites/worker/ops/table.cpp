#include "suites/worker/ops/table.h"

#include <algorithm>
#include <cstdlib>
#include <sstream>
#include <stdexcept>
#include "suites/worker/ops/operator_check.h"

namespace vt::ops {
namespace {

// Calls `take` for each way to choose within the row's {a|b} groups.
void expand(const std::string& row, const std::function<void(const std::string&)>& take) {
  const auto open = row.find('{');
  if (open == std::string::npos) return take(row);
  const auto close = row.find('}', open);
  if (close == std::string::npos) throw std::invalid_argument("a brace is not closed in " + row);
  for (auto start = open + 1; start <= close;) {
    const auto end = row.find_first_of("|}", start);
    const auto first = row.find_first_not_of(' ', start);
    expand(row.substr(0, open) + row.substr(first, end - first) + row.substr(close + 1), take);
    start = end + 1;
  }
}

void apply_option(const std::string& word, Case& row) {
  static const std::map<std::string, bool Case::*> flags{
      {"strided", &Case::is_strided},         {"channels-last", &Case::is_channels_last},
      {"threads", &Case::is_threaded},        {"seeded", &Case::is_seeded},
      {"engines", &Case::is_for_each_engine}, {"cpu", &Case::is_cpu_only}};
  if (word.starts_with("off-by=")) {
    const auto slash = word.find('/');
    row.off_by = std::stoi(word.substr(word.find('=') + 1));
    if (slash != std::string::npos) row.off_by /= std::stoi(word.substr(slash + 1));
  } else if (word.starts_with("changed=")) {
    row.changed = word.substr(word.find('=') + 1);
  } else if (word.starts_with("since=")) {
    row.since = word.substr(word.find('=') + 1);
  } else {
    row.*flags.at(word) = true;
  }
}

Case case_in(const std::string& text, const Table& table, Place place) {
  const auto start = text.find_first_not_of(' ', text.find(' '));
  const auto options = std::min(text.find(" -- "), text.size());
  Case row{.dtypes = text.substr(0, text.find(' ')),
           .program = text.substr(start, options - start),
           .is_cpu_only = table.is_cpu_only,
           .place = place};
  row.program.erase(row.program.find_last_not_of(' ') + 1);
  for (auto word = text.find_first_not_of(" -", options); word != std::string::npos;) {
    const auto end = text.find(' ', word);
    apply_option(text.substr(word, end - word), row);
    word = text.find_first_not_of(' ', end);
  }
  row.is_elementwise = row.program.find("[E]") != std::string::npos;
  // Each device has a generator of its own.
  row.is_cpu_only = row.is_cpu_only || row.is_seeded;
  return row;
}

void add_checks_of(const Operator& entry, const std::string& prefix, const std::string& device, Place place) {
  const bool needs_device = !device.empty() && device != "cpu";
  add_check(
      {.id = prefix + entry.name,
       .needs = entry.table.needs + (needs_device ? ' ' + device : ""),
       .relies_on = entry.table.relies_on},
      [&entry, device] { check_operator(entry, device); }, place);
}

}  // namespace

std::vector<Case> cases_in(const Table& table, Place place) {
  std::vector<Case> cases;
  std::vector<std::pair<std::string, std::string>> macros;
  std::string row;
  std::istringstream lines(table.rows);
  for (std::string line; std::getline(lines, line);) {
    if (line.empty() || line[0] == '#') continue;
    row += line.substr(line.find_first_not_of(' '));
    if (row.back() == '\\') {
      row.pop_back();
      continue;
    }
    for (const auto& [name, text] : macros) {
      for (auto at = row.find(name); at != std::string::npos; at = row.find(name, at))
        row.replace(at, name.size(), text);
    }
    if (row[0] == '$') {
      macros.emplace(macros.begin(), row.substr(0, row.find(' ')), row.substr(row.find("= ") + 2));
    } else {
      expand(row, [&](const std::string& text) { cases.push_back(case_in(text, table, place)); });
    }
    row.clear();
  }
  return cases;
}

std::string subject_of(const std::string& program) {
  auto start = program.find('@');
  if (start == std::string::npos) start = program.rfind(';');
  start = program.find_first_not_of(' ', start + 1);
  std::string name = program.substr(start, program.find_first_of("(.", start) - start);
  const auto colons = name.find("::");
  return colons == std::string::npos ? name : name.replace(colons, 2, ".");
}

bool add_table(const Table& table, Place place) {
  static std::map<std::string, Operator> operators;
  for (auto& row : cases_in(table, place)) {
    const std::string name = subject_of(row.program);
    Operator& entry = operators.try_emplace(name, Operator{name, table}).first->second;
    const auto suits_devices = [](const Case& each) { return !each.is_cpu_only; };
    if (entry.cases.empty()) add_checks_of(entry, "ops/", "", place);
    if (suits_devices(row) && std::none_of(entry.cases.begin(), entry.cases.end(), suits_devices)) {
      for (const std::string device : {"mps", "cuda"}) add_checks_of(entry, device + "/ops/", device, place);
      // Lets a machine with no GPU test this. It is filed under `tensor`, so no device passes.
      if (const char* which = std::getenv("VERIFY_TORCH_DEVICE_CHECKS_ON_CPU");
          which != nullptr && which == std::string("ops"))
        add_checks_of(entry, "tensor/device-ops/", "cpu", place);
    }
    entry.cases.push_back(std::move(row));
  }
  return true;
}

}  // namespace vt::ops
