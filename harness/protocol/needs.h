#pragma once

// Needs of our own checks that are no feature of the build. They say where and when a check runs.

#include <string>

namespace vt::needs {

inline const std::string kBestLevel = "best-level";
inline const std::string kCaseFile = "case-file";  // it has the user's cases, and runs at each level
inline const std::string kFreshProcess = "fresh-process";
inline const std::string kGigabytes = "gigabytes-";  // and a number
inline const std::string kSuiteNamed = "suite-named";

}  // namespace vt::needs
