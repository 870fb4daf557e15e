#pragma once

#include "harness/model/report.h"

namespace vt {

// Follows what a GoogleTest program prints. Its XML report would be lost in a crash.
class GoogleTestOutput {
 public:
  void feed(std::string_view bytes);

  bool recognised = false;
  std::size_t announced = 0;  // how many cases it said that it would run
  bool finished = false;      // its closing line came
  std::string running;        // the case that has begun and not ended
  Observations cases;         // ids are Suite.Case

 private:
  void take_line(const std::string& line);

  std::string partial_;
  std::string said_;  // by the running case
};

}  // namespace vt
