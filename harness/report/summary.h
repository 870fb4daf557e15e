#pragma once

// The content that the terminal, Markdown and HTML reports share.

#include "harness/report/render.h"

namespace vt {

// When folded, similar entries are shown as one.
enum class Detail { Folded, Full };

using Table = std::vector<Strings>;

// The checks of one suite, or of one dispatch level or device of it.
struct Group {
  OrOther<Suite> suite;
  std::string part;  // the level or device, or ""
  Results results;

  [[nodiscard]] std::string name(const std::string& separator = " ") const {
    return suite.name() + (part.empty() ? "" : separator + part);
  }
  [[nodiscard]] Status status() const;  // the worst
  [[nodiscard]] std::string detail() const;
};
std::vector<Group> groups_of(const Report& report);

// A failure, warning or other notable result, with the later results that share its cause.
struct Finding {
  const Result* first;
  Strings others;
};
// Failures first, and among those the likeliest causes of the others.
std::vector<Finding> findings_of(const Report& report, Detail detail);

std::string describe_build(const Build& build);
std::string describe_host(const Host& host);
std::string describe_bridge(const BridgeUsed& bridge);
// "2 failed, 371 passed, 2 skipped in 1.2 s"
std::string describe_counts(const Report& report);
// With a heading row. Folded, files that agree in every other column share a row.
Table binaries_table(const std::vector<Binary>& binaries, Detail detail);

Table settings_table(const Build& build);
// Several reports side by side.
struct MatrixTable {
  enum class Kind { Plain, Findings, Minor };  // of Findings, a row is a check and a column a report
  std::string title;
  Table rows;
  Kind kind = Kind::Plain;
};
// Folded, it leaves out the minor ones.
std::vector<MatrixTable> matrix_tables(const Document& document, Detail detail);
std::string describe_operators(const Report& report);
// Its files, or why it has none; "" without --reproducer.
std::string describe_reproducers(const Result& result);
// The message, the reason for a waiver, the fix, the command to rerun and the reproducers.
std::string full_text(const Result& result);

}  // namespace vt
