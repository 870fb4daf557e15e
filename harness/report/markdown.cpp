#include "harness/model/encoding.h"
#include "harness/model/wording.h"
#include "harness/report/benchmarks.h"
#include "harness/report/history.h"

namespace vt {
namespace {

std::string escaped(const std::string& text) {
  std::string result;
  for (const char letter : printable(text)) {
    if (contains("\\`*_[]<>|&~#!@$:", std::string(1, letter))) result += '\\';
    result += letter == '\n' ? ' ' : letter;
  }
  return result;
}

std::string table_text(const Table& table) {
  std::string text;
  for (const auto& row : table) {
    for (const auto& cell : row) text += "| " + escaped(cell) + ' ';
    text += "|\n";
    for (std::size_t i = 0; &row == table.data() && i <= row.size(); ++i)
      text += i < row.size() ? "|---" : "|\n";
  }
  return text + '\n';
}

// GitHub refuses a job summary of over 1 MiB altogether, so whole blocks are left out short of that.
class BoundedText {
 public:
  void add_verdict(const std::string& block) { text_ += block; }
  void add(const std::string& block) {
    if (text_.size() + block.size() <= kRoom) {
      text_ += block;
    } else {
      ++left_out_;
    }
  }
  [[nodiscard]] std::string text() const {
    if (left_out_ == 0) return text_;
    return text_ + "**Left out for length: " + count_of(left_out_, "part") +
           ".** The JSON and HTML reports are whole.\n";
  }

 private:
  static constexpr std::size_t kRoom = 900'000;
  std::string text_;
  std::size_t left_out_ = 0;
};

void add_report(BoundedText& text, const Report& report, const std::string& title) {
  text.add_verdict("## " + title + ": " + name_of(report.verdict) + "\n\n");
  if (!report.problem.empty()) text.add(code_block(report.problem) + '\n');
  if (report.checks.empty()) return;
  text.add(escaped(describe_outcome(report)) + "\n\n- Build: " + escaped(describe_build(report.torch)) +
           "\n- Host: " + escaped(describe_host(report.host)) +
           (report.bridge ? "\n- Through the " + escaped(describe_bridge(*report.bridge)) : "") + "\n\n");
  for (const auto& [result, others] : findings_of(report, Detail::Folded)) {
    text.add("### " + name_of(result->status) + ": " + escaped(result->id) + "\n\n" +
             code_block(full_text(*result) + (others.empty() ? "" : "\nalso: " + first_few(others, 12))) +
             '\n');
  }
  Table suites{{"suite", "status", "checks"}};
  for (const auto& group : groups_of(report))
    suites.push_back({group.name(), name_of(group.status()), group.detail()});
  text.add(table_text(suites));
  if (!report.binaries.empty()) text.add(table_text(binaries_table(report.binaries, Detail::Folded)));
  for (const auto& line : describe_method(report)) text.add(escaped(line) + "\n\n");
  if (!report.benchmarks.empty()) text.add(table_text(benchmarks_table(worst_first(report.benchmarks))));
  if (const auto settings = settings_table(report.torch); settings.size() > 1)
    text.add("<details><summary>Build settings</summary>\n\n" + table_text(settings) + "</details>\n\n");
}

void add_history(BoundedText& text, const std::vector<Report>& history) {
  const auto steps = steps_of(trends_of(history));
  text.add_verdict("## History of " + count_of(history.size(), "run") + "\n\n");
  text.add(steps.empty() ? "No step changes.\n\n" : table_text(steps_table(steps)));
  for (const auto& [number, changes] : changes_at(steps))
    text.add("### What changed in " + escaped(describe_run(history[number - 1], number)) + "\n\n" +
             code_block(join(changes, "\n")) + '\n');
  if (const Table failed = failed_runs_table(history); failed.size() > 1) text.add(table_text(failed));
}

}  // namespace

std::string render_markdown(const Document& document) {
  BoundedText text;
  const bool several = document.reports.size() > 1;
  if (several) {
    text.add_verdict("# verify-torch: " + name_of(document.worst_verdict()) + "\n\n");
    for (const auto& [title, table, kind] : matrix_tables(document, Detail::Folded))
      text.add("## " + title + "\n\n" + table_text(table));
  }
  for (std::size_t i = 0; i < document.reports.size(); ++i)
    add_report(text, document.reports[i], several ? escaped(document.labels[i]) : "verify-torch");
  if (!document.history.empty()) add_history(text, document.history);
  return text.text();
}

}  // namespace vt
