#include "suites/ctest/googletest_output.h"

namespace vt {
namespace {

constexpr std::size_t kLongestText = 4096;
constexpr std::size_t kMostCases = 200000;

// --gtest_color=yes outranks our GTEST_COLOR.
std::string without_colour(std::string line) {
  for (const char* code : {"\033[0;31m", "\033[0;32m", "\033[0;33m", "\033[m"})
    line = replace_all(std::move(line), code, "");
  return line;
}

// The second is what GoogleTest says where Microsoft's compiler built it.
std::size_t first_failure_in(const std::string& text) {
  const auto failure = text.find(": Failure\n");
  return failure == std::string::npos ? text.find(": error: ") : failure;
}

}  // namespace

void GoogleTestOutput::feed(std::string_view bytes) {
  while (!bytes.empty()) {
    const auto end = bytes.find('\n');
    partial_ += bytes.substr(0, end);
    if (partial_.size() > kLongestText) partial_.erase(0, partial_.size() - kLongestText);
    if (end == std::string_view::npos) return;
    if (partial_.ends_with('\r')) partial_.pop_back();
    take_line(without_colour(partial_));
    partial_.clear();
    bytes.remove_prefix(end + 1);
  }
}

// A marker may follow output that had no newline.
void GoogleTestOutput::take_line(const std::string& line) {
  if (running.empty()) {
    running = cases.size() < kMostCases ? trim(between(line, "[ RUN      ] ", "\n")) : "";
    recognised = recognised || !running.empty() || contains(line, "[==========] Running");
    if (contains(line, "[==========] Running"))
      announced += std::strtoull(between(line, "] Running ", " ").c_str(), nullptr, 10);
    finished = finished || glob_matches("*[==========] * ran.*", line);
    said_.clear();
    return;
  }
  for (const auto& [marker, outcome] :
       {std::pair{"[       OK ] ", kRight}, {"[  FAILED  ] ", kUnmet}, {"[  SKIPPED ] ", kSkipped}}) {
    if (!contains(line, marker + running)) continue;
    const double milliseconds = std::strtod(line.c_str() + line.rfind('(') + 1, nullptr);
    // The first failure says most.
    const auto failure = first_failure_in(said_);
    const std::string told = failure == std::string::npos
                                 ? last_lines(said_, 4)
                                 : said_.substr(said_.rfind('\n', failure) + 1, 1000);
    cases.push_back({.id = running,
                     .outcome = outcome,
                     .message = std::holds_alternative<Right>(outcome) ? "" : trim(told),
                     .seconds = milliseconds / 1000});
    running.clear();
    return;
  }
  if (said_.size() > kLongestText && first_failure_in(said_) == std::string::npos) said_.clear();
  if (said_.size() <= kLongestText) said_ += line + '\n';
}

}  // namespace vt
