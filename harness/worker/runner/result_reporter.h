#pragma once

#include <gtest/gtest.h>

#include <chrono>
#include <functional>
#include <map>
#include <optional>
#include <set>

namespace vt {

// The property by which a skipped test asks for another status: warn or blocked.
inline constexpr const char* kStatusProperty = "ending";
// The message of a test that passed.
inline constexpr const char* kNoteProperty = "verify-torch-note";
// Properties that start with this are sent as the result's evidence.
inline const std::string kEvidencePrefix = "evidence-";

// Sends an event before and after each test. GoogleTest assigns a failure in a suite's or an Environment's
// set-up or tear-down to no test, so this adds it to the tests that it surrounds.
class ResultReporter : public testing::EmptyTestEventListener {
 public:
  explicit ResultReporter(std::function<std::string(const testing::TestInfo&)> id_of)
      : id_of_(std::move(id_of)) {}

  // Sends the last result, and one for each of these checks that GoogleTest never started.
  void finish(const std::vector<std::string>& ids);

 private:
  struct Outcome {
    std::string id;
    std::string status = "pass";
    std::string message{};
    double seconds = 0;
    std::map<std::string, std::string> evidence{};

    void add(const testing::TestResult& result, int first_part, const std::string& place);
    void send() const;
  };
  // A result is held back until the next test or suite starts, since a tear-down may still fail it.
  struct Held {
    Outcome outcome;
    const testing::TestSuite* suite;
    int suite_parts;
    int global_parts;
  };

  void OnTestSuiteStart(const testing::TestSuite& suite) override;
  void OnTestStart(const testing::TestInfo& test) override;
  void OnTestEnd(const testing::TestInfo& test) override;
  void send_held();

  std::function<std::string(const testing::TestInfo&)> id_of_;
  std::set<std::string> started_;
  std::chrono::steady_clock::time_point start_time_;
  std::optional<Held> held_;
};

}  // namespace vt
