#pragma once

#include <functional>

#include "suites/ctest/test_record.h"

namespace vt {

// Follows what `ctest -V` prints. Each line of a test's output comes after the test's number, so no
// test can forge a status.
class CTestOutput {
 public:
  using Listener = std::function<void(const std::string& name, Attempt attempt)>;
  explicit CTestOutput(Listener on_test_end) : on_test_end_(std::move(on_test_end)) {}
  void feed(std::string_view bytes);

 private:
  struct Running {
    std::string name;
    bool past_preamble = false;  // which names the command and its environment
    Attempt attempt{};
  };
  void take_line(const std::string& line);
  void take_output(Running& test, const std::string& text);
  void take_status(Running& test, const std::string& status);

  Listener on_test_end_;
  std::string partial_;
  std::string remarks_;                     // CTest's own output since the last test began
  std::map<std::string, Running> running_;  // by number
};

}  // namespace vt
