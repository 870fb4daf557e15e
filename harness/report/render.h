#pragma once

// One function per format. Text from a build or a package stays text in each.

#include "harness/model/report.h"

namespace vt {

struct TerminalStyle {
  bool colour = false;
  bool verbose = false;
  bool quiet = false;
};

std::string render_terminal(const Report& report, const TerminalStyle& style);
// What --list prints.
std::string render_plan(const Report& report);
std::string render_json(const Report& report);

}  // namespace vt
