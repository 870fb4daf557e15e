#pragma once

#include "harness/model/report.h"

namespace vt {

// Markdown, ready to paste into an issue.
std::string bug_report(const Result& failure, const Report& report, const std::string& script);

}  // namespace vt
