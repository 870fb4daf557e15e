#pragma once

#include "harness/supervisor/death.h"
#include "suites/ctest/googletest_output.h"
#include "suites/ctest/test_programs.h"

namespace vt {

inline constexpr double kCaseTimeout = 300;  // upstream's slowest cases take half a minute

// One run of a test program.
struct Attempt {
  GoogleTestOutput output;
  Death death;  // how it ended, well or not
  double seconds = 0;
  enum class CTestSays { Nothing, Passed, Failed, Skipped, NotStarted };
  CTestSays ctest = CTestSays::Nothing;
  // The failure has a cause of its own, beside any case that failed.
  bool failed_as_a_whole = false;
  // The time limit that ended it was meant for one case, and was applied to them all.
  bool shared_one_timeout = false;
};

// The results of one test program, gathered over as many runs as its crashes make necessary.
class TestRecord {
 public:
  // Settles the program at once if it is not to be run.
  TestRecord(const TestContext& context, TestProgram program);

  [[nodiscard]] const TestProgram& program() const { return program_; }
  [[nodiscard]] bool is_selected() const;
  [[nodiscard]] bool is_skipped() const { return !program_.why_skipped.empty(); }
  [[nodiscard]] bool is_settled() const { return settled_; }
  [[nodiscard]] bool is_pending() const { return is_selected() && !is_settled(); }
  // NAME=VALUE for the next run: the library under test, and the cases that remain.
  [[nodiscard]] StringMap environment() const;

  void take(Attempt attempt);
  void give_up(const std::string& reason);
  [[nodiscard]] const Observations& observations() const { return observations_; }

 private:
  [[nodiscard]] std::string case_filter() const;
  [[nodiscard]] bool ctest_has_the_last_word(const Attempt& attempt) const;
  void take_unfinished(const Attempt& attempt, bool made_progress);
  void assess_exit(const Attempt& attempt);
  void add(Observation observation, const std::string& test_case = "");

  const TestContext& context_;
  TestProgram program_;
  std::string id_;
  Observations observations_;
  std::set<std::string> done_;
  int deaths_ = 0;
  bool settled_ = false;
};

}  // namespace vt
