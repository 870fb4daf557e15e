#include "suites/worker/ops/users_cases.h"

#include <algorithm>
#include <cmath>
#include <fstream>
#include <list>
#include "harness/protocol/channel.h"
#include "harness/protocol/needs.h"
#include "harness/worker/system/files.h"
#include "harness/worker/system/libraries.h"
#include "suites/worker/ops/operator_check.h"
#include "suites/worker/ops/overloads.h"

namespace vt::ops {
namespace {

// Each number is held as a double several times: drawn, in a tensor, and in each variant's result. Up to
// three levels run at once.
double gigabytes_for(const std::string& program) try {
  constexpr double kBytesPerNumber = 3 * 40;
  return number_count(parse_program(program)) * kBytesPerNumber / 1e9;
} catch (const std::invalid_argument&) {
  return 0;  // its check says what is wrong
}

struct UsersRow {
  std::string file;
  cases::Row row;
};

// The options that name and place our own checks have no effect.
UsersRow users_row(const std::string& place, const std::string& text) {
  cases::Row row = cases::read_rows(text, place).at(0);
  row.line = std::stoi(place.substr(place.rfind(':') + 1));
  row.options.group = cases::kUsersGroup;
  row.options.check = row.options.library = "";
  return {place.substr(0, place.rfind(':')), row};
}

// The huge cases are a check of their own, so that the others run where those do not fit.
std::vector<Operator> read_users_operators() {
  constexpr double kHugeGigabytes = 2;
  static std::list<UsersRow> rows;
  std::vector<Operator> operators;
  std::map<std::string, std::size_t> places;
  std::ifstream file(path_in_variable(channel::kCasesVariable), std::ios::binary);
  for (std::string place, text; std::getline(file, place) && std::getline(file, text);) {
    const auto& [file_name, row] = rows.emplace_back(users_row(place, text));
    const std::string& program = row.programs.at(0);
    const std::string name = cases::subject_of(program);
    const std::string id = "custom/" + name + (gigabytes_for(program) > kHugeGigabytes ? "/huge" : "");
    const auto [entry, is_new] = places.try_emplace(id, operators.size());
    if (is_new) operators.push_back({name, id});
    operators[entry->second].cases.push_back({row, program, {file_name.c_str(), row.line}});
  }
  return operators;
}

VT_CHECK_TABLE {
  for (const auto& entry : users_operators()) {
    for (const std::string device : {"", "mps", "cuda"}) {
      const auto runs_there = [&](const Case& one) { return one.row.options.runs_on(device); };
      const auto first = std::find_if(entry.cases.begin(), entry.cases.end(), runs_there);
      if (first == entry.cases.end()) continue;
      add_check(
          {.id = std::string(entry.id).insert(entry.id.find('/'), device.empty() ? "" : '/' + device),
           .needs = needs_of(entry) + ' ' + device},
          [&entry, device] { check_operator(entry, device); }, first->place);
    }
  }
}

}  // namespace

const std::vector<Operator>& users_operators() {
  static const std::vector<Operator> operators = read_users_operators();
  return operators;
}

std::string needs_of(const Operator& entry) {
  if (!entry.id.ends_with("/huge")) return needs::kCaseFile;
  double most = 0;
  for (const auto& one : entry.cases) most = std::max(most, gigabytes_for(one.program));
  return needs::kCaseFile + ' ' + needs::kGigabytes + std::to_string(std::llround(std::min(most, 1e15)));
}

double number_count(const Program& program) {
  double total = 0;
  for (const auto& input : program.inputs) {
    double count = 1;
    for (const auto size : input.shape) count *= static_cast<double>(std::abs(size));
    total += count;
  }
  return total;
}

const std::string& load_users_libraries() {
  static const std::string errors = [] {
    std::string text;
    for (int number = 1;; ++number) {
      const auto file =
          path_in_variable((channel::kOperatorLibraryVariable + std::to_string(number)).c_str());
      if (file.empty()) return text;
      if (const std::string error = load_library(file); !error.empty()) text += '\n' + error;
      forget_overloads();
    }
  }();
  return errors;
}

}  // namespace vt::ops
