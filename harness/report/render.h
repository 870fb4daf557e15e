#pragma once

// One function per format. Text from a build or a package stays text in each.

#include "harness/model/report.h"

namespace vt {

// One report, several side by side, or a history.
struct Document {
  std::vector<Report> reports;
  Strings labels;  // of the reports
  std::vector<Report> history;

  // Failed before unverified. A history alone judges nothing, so it counts as verified.
  [[nodiscard]] Verdict worst_verdict() const;
};

struct TerminalStyle {
  bool colour = false;
  bool verbose = false;
  bool quiet = false;
  std::size_t width = 0;  // to wrap at; 0 for a pipe or a file, where a message stays one line to search for
  std::string program = "verify-torch";  // as the reader's shell finds it
};

std::string render_terminal(const Document& document, const TerminalStyle& style);
// What --list prints.
std::string render_plan(const Report& report);
std::string render_junit(const Document& document);
std::string render_markdown(const Document& document);
std::string render_html(const Document& document);
// GitHub's workflow commands, one for each cause.
std::string render_annotations(const Document& document);
// These two take one report, and throw Unverified for any other document.
std::string render_json(const Document& document);
std::string render_benchmark_json(const Document& document);

}  // namespace vt
