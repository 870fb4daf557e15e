#include "suites/ctest/ctest_output.h"

namespace vt {
namespace {

constexpr std::size_t kKeptOfALine = 8192;

bool is_number(const std::string& text) {
  return !text.empty() && text.find_first_not_of("0123456789") == std::string::npos;
}

std::optional<Exit> death_in(const std::string& status) {
  static const std::map<std::string, Exit> deaths{
      {"SegFault", {Ending::SegmentationFault}},
      {"Illegal", {Ending::IllegalInstruction}},
      {"Numerical", {Ending::ArithmeticError}},
      {"Bus error", {Ending::BusError}},
      {"aborted", {Ending::Abort}},
      {"SIGTRAP", {Ending::Trap}},
      {"Interrupt", {.ending = Ending::Killed, .name = "SIGINT"}},
      {"killed", {.ending = Ending::Killed, .name = "SIGKILL"}},
      {"terminated", {.ending = Ending::Killed, .name = "SIGTERM"}},
      {"SIGHUP", {.ending = Ending::Killed, .name = "SIGHUP"}}};
  if (const std::string digits = between(status, "Exit code 0x", " "); !digits.empty())
    return exit_of_windows_status(std::strtoul(digits.c_str(), nullptr, 16));
  for (const auto& [words, exit] : deaths) {
    if (contains(status, words) && !status.starts_with("Failed")) return exit;
  }
  return std::nullopt;
}

}  // namespace

void CTestOutput::feed(std::string_view bytes) {
  while (!bytes.empty()) {
    const auto end = bytes.find('\n');
    partial_ += bytes.substr(0, end);
    // The start of a line names its test, and its end may hold one of GoogleTest's markers.
    if (partial_.size() > 2 * kKeptOfALine) partial_.erase(kKeptOfALine, partial_.size() - 2 * kKeptOfALine);
    if (end == std::string_view::npos) return;
    if (partial_.ends_with('\r')) partial_.pop_back();
    take_line(std::exchange(partial_, ""));
    bytes.remove_prefix(end + 1);
  }
}

// "    Start 3: name", then "3: output", then "1/7 Test #3: name ......***Failed    0.01 sec".
void CTestOutput::take_line(const std::string& line) {
  const auto colon = line.find(": ");
  const Strings lead = split(line.substr(0, colon), " #");
  if (colon == std::string::npos || lead.empty() || !is_number(lead.back())) {
    if (!line.starts_with("test ")) remarks_ = last_lines(remarks_ + '\n' + line, 2);
    return;
  }
  const std::string rest = line.substr(colon + 2);
  if (lead.size() == 2 && lead[0] == "Start") {
    running_[lead.back()] = {rest};
    remarks_.clear();
    return;
  }
  const auto test = running_.find(lead.back());
  if (test == running_.end()) return;
  if (lead.size() == 1) return take_output(test->second, rest);
  if (lead.size() != 3 || lead[1] != "Test" || !rest.starts_with(test->second.name)) return;
  const auto status_start = rest.find_first_not_of(" .", test->second.name.size());
  take_status(test->second, rest.substr(std::min(status_start, rest.size())));
  running_.erase(test);
}

void CTestOutput::take_output(Running& test, const std::string& text) {
  if (!test.past_preamble) {
    test.past_preamble = text.starts_with("Test timeout computed to be");
    return;
  }
  test.attempt.output.feed(text + '\n');
  std::string& tail = test.attempt.death.output;
  tail += text + '\n';
  if (tail.size() > 4 * kKeptOfALine) tail.erase(0, tail.size() - kKeptOfALine);
}

void CTestOutput::take_status(Running& test, const std::string& status) {
  Attempt& attempt = test.attempt;
  Death& death = attempt.death;
  Strings words = split(replace_all(status, "***", " "), " ");
  if (words.size() > 2 && words.back() == "sec") {
    attempt.seconds = std::strtod(words[words.size() - 2].c_str(), nullptr);
    words.resize(words.size() - 2);
  }
  const std::string said = join(words, " ");
  attempt.ctest = Attempt::CTestSays::Failed;
  death.account = "CTest says: " + said;
  if (status.starts_with("Passed")) {
    attempt.ctest = Attempt::CTestSays::Passed;
    death.account = "ended its process";
  } else if (said.starts_with("Skipped") || said.starts_with("Not Run (Disabled)")) {
    attempt.ctest = Attempt::CTestSays::Skipped;
  } else if (said.starts_with("Not Run")) {
    attempt.ctest = Attempt::CTestSays::NotStarted;
    death.account += ". " + replace_all(remarks_, "\n", " ");
    if (contains(remarks_, "configuration")) death.account += " Choose one with CMAKE_CONFIG_TYPE.";
  } else if (said.starts_with("Timeout")) {
    death = {.exit = {Ending::Hung}, .waited = attempt.seconds, .output = death.output};
  } else if (const auto exit = death_in(said)) {
    death = {.exit = *exit, .output = death.output};
  } else {
    death.exit.code = 1;
    attempt.failed_as_a_whole = said != "Failed";
  }
  on_test_end_(test.name, std::move(attempt));
}

}  // namespace vt
