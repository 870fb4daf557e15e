#pragma once

// Checks of the build as its users use it: through CMake, a compiler and Python.

#include "harness/model/report.h"
#include "harness/toolchain/subject.h"

namespace vt {

struct OutsideCheck {
  std::string id;
  std::function<Result()> run;
};

std::vector<OutsideCheck> cxx_consumer_checks(const Subject& subject, const Build& loaded,
                                              const Selection& selection);
std::vector<OutsideCheck> python_checks(const Subject& subject, const std::string& python);

}  // namespace vt
