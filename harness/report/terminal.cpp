#include "harness/report/render.h"
#include "harness/report/summary.h"

namespace vt {
namespace {

std::string padded(std::string text, std::size_t width) {
  const auto shown = static_cast<std::size_t>(std::count_if(text.begin(), text.end(), [](char byte) { return (byte & 0xc0) != 0x80; }));
  return text.append(width > shown ? width - shown : 1, ' ');
}

std::string one_line(const std::string& text) { return replace_all(printable(text), "\n", "\\n"); }

class Terminal {
 public:
  Terminal(const Report& report, const TerminalStyle& style) : report_(report), style_(style) {}

  std::string render() && {
    if (!style_.quiet && !report_.checks.empty()) {
      text_ += one_line(describe_build(report_.torch)) + '\n' + one_line(describe_host(report_.host)) + "\n\n";
      if (!report_.binaries.empty()) add_table(binaries_table(report_.binaries, !style_.verbose));
      for (const auto& group : groups_of(report_)) {
        text_ += "  " + label(group.status(), 8) + padded(one_line(trim(group.suite + ' ' + group.isa)), 13) + one_line(group.detail()) + '\n';
      }
      text_ += '\n';
    }
    for (const auto& finding : findings_of(report_, !style_.verbose)) {
      if (!style_.quiet || finding.first->status == Status::Fail) add_finding(finding);
    }
    const Verdict verdict = report_.verdict;
    if (verdict != Verdict::Unverified && !report_.problem.empty()) text_ += "not all checks ran: " + printable(report_.problem) + '\n';
    text_ += painted(name_of(verdict), verdict == Verdict::Verified ? Status::Pass : verdict == Verdict::Failed ? Status::Fail : Status::Warn) + ": " +
             (verdict == Verdict::Unverified ? printable(report_.problem) : describe_counts(report_)) + '\n';
    return std::move(text_);
  }

 private:
  [[nodiscard]] std::string painted(const std::string& text, Status status) const {
    const char* code = status == Status::Pass ? "32" : status == Status::Fail ? "1;31" : status == Status::Skip ? "2" : "33";
    return style_.colour ? std::string("\033[") + code + 'm' + text + "\033[0m" : text;
  }

  [[nodiscard]] std::string label(Status status, std::size_t width) const {
    return painted(padded(status == Status::Pass ? "ok" : status == Status::Fail ? "FAIL" : name_of(status), width), status);
  }

  void add_table(const Table& table) {
    std::vector<std::size_t> widths(table.at(0).size());
    for (const auto& row : table) {
      for (std::size_t i = 0; i < row.size(); ++i) widths[i] = std::max(widths[i], one_line(row[i]).size() + 2);
    }
    for (const auto& row : table) {
      std::string line;
      for (std::size_t i = 0; i < row.size(); ++i) line += padded(one_line(row[i]), widths[i]);
      text_ += "  " + trim(line) + '\n';
    }
    text_ += '\n';
  }

  void add_finding(const Finding& finding) {
    const Result& result = *finding.first;
    text_ += label(result.status, 0) + one_line(result.id) + '\n';
    for (const auto& line : split(printable(result.message), "\n")) text_ += "  " + line + '\n';
    if (!finding.others.empty()) text_ += "  also   " + one_line(first_few(finding.others, 6)) + '\n';
    if (!result.fix.empty() && result.status != Status::Waived) text_ += "  fix    " + one_line(result.fix) + '\n';
    if (result.status == Status::Fail) text_ += "  rerun  " + one_line(result.rerun) + '\n';
    text_ += '\n';
  }

  const Report& report_;
  const TerminalStyle& style_;
  std::string text_;
};

}  // namespace

std::string render_terminal(const Report& report, const TerminalStyle& style) { return Terminal(report, style).render(); }

std::string render_plan(const Report& report) {
  std::string text = one_line(describe_build(report.torch)) + '\n' + one_line(describe_host(report.host)) + "\n\n";
  for (const auto& result : report.checks) {
    const bool runs = result.status == Status::Planned;
    text += padded(runs ? "run" : name_of(result.status), 6) + one_line(result.id) + (runs ? "" : ": " + one_line(result.message)) + '\n';
  }
  return text;
}

}  // namespace vt
