#include <cmath>

#include "harness/model/encoding.h"
#include "harness/model/older_cpu.h"
#include "harness/model/wording.h"
#include "harness/report/benchmarks.h"
#include "harness/report/history.h"
#include "harness/report/wrap.h"

namespace vt {
namespace {

std::string padded(std::string text, std::size_t width) {
  const std::size_t shown = shown_width(text);
  return text.append(width > shown ? width - shown : 1, ' ');
}

std::string one_line(const std::string& text) { return replace_all(printable(text), "\n", "\\n"); }

constexpr std::ptrdiff_t kInFull = 4;
constexpr std::size_t kMarks = 8;
constexpr std::size_t kUsualWidth = 80;

// With the gap between columns.
std::vector<std::size_t> column_widths(const Table& table) {
  std::vector<std::size_t> widths(table.at(0).size());
  for (const auto& row : table) {
    for (std::size_t i = 0; i < row.size(); ++i) widths[i] = std::max(widths[i], one_line(row[i]).size() + 2);
  }
  return widths;
}

// Of the columns with the headings `extras`, it keeps each in turn that still fits.
Table narrowed(Table table, const Strings& extras, std::size_t width) {
  const Strings headings = table[0];
  const std::vector<std::size_t> widths = column_widths(table);
  std::size_t used = 0;
  for (std::size_t i = 0; i < widths.size(); ++i) used += is_one_of(headings[i], extras) ? 0 : widths[i];
  for (const auto& extra : extras) {
    const auto place = [&](const Strings& row) {
      return std::find(row.begin(), row.end(), extra) - row.begin();
    };
    if (!is_one_of(extra, headings)) continue;
    if (used + widths[place(headings)] <= width) {
      used += widths[place(headings)];
    } else {
      for (const auto column = place(table[0]); auto& row : table) row.erase(row.begin() + column);
    }
  }
  return table;
}

// Left of the line is faster.
std::string ratio_bar(double ratio, double widest) {
  if (!(ratio > 0)) return "";
  const auto marks = static_cast<std::size_t>(
      std::round(kMarks * std::min(std::fabs(std::log(ratio) / std::log(widest)), 1.0)));
  const std::size_t left = ratio < 1 ? marks : 0;
  return std::string(kMarks - left, ' ') + std::string(left, '#') + '|' + std::string(marks - left, '#');
}

bool is_defect_of_older_cpu(const Finding& finding, const Host& host) {
  const auto is_older = [&](const std::string& id) {
    const Strings parts = split(id, "/");
    return parts.size() > 2 && is_older_cpu(level_named(parts[1]), host);
  };
  const Result& first = *finding.first;
  return first.status == Status::Warn && !first.known_defect.empty() && is_older(first.id) &&
         std::all_of(finding.others.begin(), finding.others.end(), is_older);
}

class Terminal {
 public:
  explicit Terminal(const TerminalStyle& style) : style_(style) {}

  std::string render(const Document& document) && {
    if (!document.history.empty()) add_history(document.history);
    if (document.reports.size() == 1) add_report(document.reports[0]);
    if (document.reports.size() > 1) add_matrix(document);
    return std::move(text_);
  }

 private:
  [[nodiscard]] Detail detail() const { return style_.verbose ? Detail::Full : Detail::Folded; }

  void add_history(const std::vector<Report>& history) {
    const auto steps = steps_of(trends_of(history));
    text_ += "history of " + count_of(history.size(), "run") + ", " + count_of(steps.size(), "step change") +
             "; --html FILE draws it\n\n";
    if (!steps.empty()) add_table(steps_table(steps));
    for (const auto& [number, changes] : changes_at(steps)) {
      text_ += "what changed in " + one_line(describe_run(history[number - 1], number)) + '\n';
      for (const auto& change : changes) add_text("  ", one_line(change));
      text_ += '\n';
    }
    if (const Table failed = failed_runs_table(history); failed.size() > 1) add_table(failed);
  }

  void add_matrix(const Document& document) {
    for (const auto& [title, table, kind] : matrix_tables(document, detail())) {
      text_ += title + '\n';
      add_table(table);
    }
    for (std::size_t i = 0; i < document.reports.size(); ++i) {
      text_ += one_line(document.labels[i]) + "  ";
      add_verdict(document.reports[i]);
    }
  }

  void add_benchmarks(const Report& report) {
    const auto benchmarks = worst_first(report.benchmarks);
    Table table = benchmarks_table(benchmarks);
    if (is_one_of("ratio", table[0])) {
      const double widest = widest_ratio(benchmarks);
      table[0].push_back(fmt::format("{:<{}.2g} 1 {:>{}.3g}", 1 / widest, kMarks - 1, widest, kMarks - 1));
      for (std::size_t i = 0; i < benchmarks.size(); ++i)
        table[i + 1].push_back(ratio_bar(benchmarks[i].ratio, widest));
    }
    const Strings extras{is_one_of("ratio", table[0]) ? table[0].back() : "", "interval", "baseline",
                         "instructions", "rate"};
    add_table(style_.verbose ? table : narrowed(table, extras, std::max(style_.width, kUsualWidth)));
    const Strings method = describe_method(report);
    for (const auto& line : method) add_text("  ", one_line(line));
    if (!method.empty()) text_ += '\n';
  }

  void add_groups(const std::vector<Group>& groups) {
    std::size_t width = 13;
    for (const auto& group : groups) width = std::max(width, one_line(group.name()).size() + 2);
    for (const auto& group : groups)
      add_text("  " + label(group.status(), 8) + padded(one_line(group.name()), width),
               one_line(group.detail()));
  }

  void add_report(const Report& report) {
    if (!style_.quiet && !report.checks.empty()) {
      if (decided_nothing(report)) {
        add_text("", describe_sensitivity(report));
        text_ += '\n';
      }
      text_ += one_line(describe_build(report.torch)) + '\n' + one_line(describe_host(report.host)) + '\n';
      if (report.bridge) add_text("", one_line(describe_bridge(*report.bridge)));
      text_ += '\n';
      if (!report.binaries.empty()) add_table(binaries_table(report.binaries, detail()));
      if (!report.benchmarks.empty()) add_benchmarks(report);
      add_groups(groups_of(report));
      if (const std::string operators = describe_operators(report); !operators.empty()) {
        text_ += '\n';
        add_text("  ", operators);
      }
      text_ += '\n';
    }
    std::vector<Finding> findings = findings_of(report, detail());
    const auto is_in_full = [&](const Finding& finding) {
      return style_.verbose || !is_defect_of_older_cpu(finding, report.host);
    };
    const auto brief = std::stable_partition(findings.begin(), findings.end(), is_in_full);
    add_findings({findings.begin(), brief});
    if (!style_.quiet && brief != findings.end()) add_in_a_line_each({brief, findings.end()});
    add_verdict(report);
  }

  // A badly broken build has hundreds of failures, and the first would scroll out of sight.
  void add_findings(const std::vector<Finding>& findings) {
    const auto has_failed = [](const Finding& finding) { return finding.first->status == Status::Fail; };
    const auto failures_end = std::find_if_not(findings.begin(), findings.end(), has_failed);
    const auto in_full_end =
        style_.verbose ? failures_end : findings.begin() + std::min(failures_end - findings.begin(), kInFull);
    std::for_each(findings.begin(), in_full_end, [&](const Finding& finding) { add_finding(finding); });
    if (in_full_end != failures_end) add_briefly({in_full_end, failures_end});
    if (!style_.quiet)
      std::for_each(failures_end, findings.end(), [&](const Finding& finding) { add_finding(finding); });
  }

  void add_briefly(const std::vector<Finding>& failures) {
    add_text("", count_of(failures.size(), "more failure") +
                     ", not known to share a cause; -v shows each in full");
    Strings ids;
    for (const auto& [first, others] : failures)
      ids.push_back(first->id + (others.empty() ? "" : fmt::format(" (and {} like it)", others.size())));
    constexpr std::size_t kNamed = 30;
    add_text("  ", one_line(first_few(ids, kNamed)));
    text_ += '\n';
  }

  void add_in_a_line_each(const std::vector<Finding>& warnings) {
    for (const auto& [first, others] : warnings) {
      add_text(label(Status::Warn, 0),
               one_line(first->id + (others.empty() ? "" : fmt::format(" and {} more", others.size())) +
                        ": " + first_line(first->message)));
    }
    text_ += '\n';
  }

  void add_verdict(const Report& report) {
    const Verdict verdict = report.verdict;
    if (verdict != Verdict::Unverified && !report.problem.empty())
      add_text("not all checks ran: ", printable(report.problem));
    const Status colour = verdict == Verdict::Verified ? Status::Pass
                          : verdict == Verdict::Failed ? Status::Fail
                                                       : Status::Warn;
    add_text(painted(name_of(verdict), colour) + ": ",
             verdict == Verdict::Unverified ? printable(report.problem) : describe_outcome(report));
  }

  void add_text(std::string lead, const std::string& text) {
    for (const auto& line : text.empty() ? Strings{""} : split(text, "\n")) {
      text_ += wrapped(lead, line, style_.width);
      lead.assign(shown_width(lead), ' ');
    }
  }

  [[nodiscard]] std::string painted(const std::string& text, Status status) const {
    const char* code = status == Status::Pass   ? "32"
                       : status == Status::Fail ? "1;31"
                       : status == Status::Skip ? "2"
                                                : "33";
    return style_.colour ? std::string("\033[") + code + 'm' + text + "\033[0m" : text;
  }

  [[nodiscard]] std::string label(Status status, std::size_t width) const {
    return painted(padded(status == Status::Pass   ? "ok"
                          : status == Status::Fail ? "FAIL"
                                                   : name_of(status),
                          width),
                   status);
  }

  void add_table(const Table& table) {
    const std::vector<std::size_t> widths = column_widths(table);
    for (const auto& row : table) {
      std::string line;
      for (std::size_t i = 0; i < row.size(); ++i) line += padded(one_line(row[i]), widths[i]);
      text_ += "  " + line.substr(0, line.find_last_not_of(' ') + 1) + '\n';
    }
    text_ += '\n';
  }

  void add_finding(const Finding& finding) {
    const Result& result = *finding.first;
    text_ += label(result.status, 0) + one_line(result.id) + '\n';
    if (!result.message.empty()) add_text("  ", printable(result.message));
    if (!result.waiver_reason.empty()) add_text("  why    ", printable(result.waiver_reason));
    if (!finding.others.empty()) add_text("  also   ", one_line(first_few(finding.others, 6)));
    if (!result.fix.empty() && result.status != Status::Waived) add_text("  fix    ", one_line(result.fix));
    // Never wrapped, so that it can be pasted.
    if (result.status == Status::Fail && contains(result.rerun, " "))
      text_ += "  rerun  " + one_line(style_.program + result.rerun.substr(result.rerun.find(' '))) + '\n';
    if (!result.compile_command.empty()) text_ += "  build  " + one_line(result.compile_command) + '\n';
    if (const std::string files = describe_reproducers(result); !files.empty())
      add_text("  repro  ", one_line(files));
    text_ += '\n';
  }

  const TerminalStyle& style_;
  std::string text_;
};

}  // namespace

std::string render_terminal(const Document& document, const TerminalStyle& style) {
  return Terminal(style).render(document);
}

std::string render_plan(const Report& report) {
  std::string text =
      one_line(describe_build(report.torch)) + '\n' + one_line(describe_host(report.host)) + "\n\n";
  for (const auto& result : report.checks) {
    const bool runs = result.status == Status::Planned;
    text += padded(runs ? "run" : name_of(result.status), 6) + one_line(result.id) +
            (runs ? "" : ": " + one_line(result.message)) + '\n';
  }
  return text;
}

}  // namespace vt
