#include "harness/model/wording.h"
#include "harness/report/plots.h"

namespace vt {
namespace {

constexpr const char* kHead = R"(<!doctype html>
<html lang="en"><meta charset="utf-8"><meta name="viewport" content="width=device-width,initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<style>
:root{color-scheme:light dark;--ink:#1d2129;--paper:#fff;--soft:#f3f4f6;--rule:#d3d7de;--dim:#616a78;--pass:#17753a;--fail:#c22a2a;--warn:#8f6000;--plain:#2f66c4}
@media(prefers-color-scheme:dark){:root{--ink:#e3e6eb;--paper:#14171c;--soft:#1f242c;--rule:#39404b;--dim:#9aa3b1;--pass:#5ccb83;--fail:#ff8078;--warn:#e3b341;--plain:#7aa9f7}}
body{font:15px/1.45 system-ui,sans-serif;color:var(--ink);background:var(--paper);max-width:1100px;margin:2em auto;padding:0 1em}
h1{font-size:2em;margin:0}h2{font-size:1.2em;margin:1.6em 0 .5em}h3{font-size:1em;margin:1em 0 .3em}
p{margin:.3em 0;color:var(--dim);overflow-wrap:anywhere}summary{cursor:pointer;font-weight:600;margin:1.2em 0 .4em}
pre{background:var(--soft);padding:.7em 1em;margin:0;border-radius:6px;white-space:pre-wrap;overflow-wrap:anywhere;font-size:13px}
.wide{overflow-x:auto}table{border-collapse:collapse;font-variant-numeric:tabular-nums}
th,td{text-align:left;padding:.25em 1.4em .25em 0;border-bottom:1px solid var(--rule);vertical-align:top}th{color:var(--dim);font-weight:500}
.pass,.verified,.faster{color:var(--pass)}.fail,.failed,.slower{color:var(--fail)}.skip{color:var(--dim)}.plain{color:var(--plain)}
.warn,.blocked,.waived,.unverified,.inconclusive{color:var(--warn)}
.trends{display:grid;grid-template-columns:repeat(auto-fill,minmax(310px,1fr));gap:0 1.5em}
svg{fill:currentColor;font-size:10px;color:var(--dim)}line{stroke:currentColor}.axis{stroke:var(--rule)}.range{stroke-width:4;opacity:.55}
.step{stroke-dasharray:3 2}.band{fill:var(--plain);opacity:.18}polyline{fill:none;stroke:var(--plain)}.end{text-anchor:end}.middle{text-anchor:middle}
</style>
)";

std::string element(const std::string& tag, const std::string& text, const std::string& style = "") {
  return '<' + tag + (style.empty() ? "" : " class=\"" + style + '"') + '>' + html_escaped(text) + "</" +
         tag + ">\n";
}

// A cell that starts with a status takes its colour. `plots` adds a cell to each row after the first.
std::string table_html(const Table& table, const Strings& plots = {}) {
  static const Strings statuses =
      split("pass verified faster fail failed slower skip warn blocked waived unverified inconclusive", " ");
  std::string html = "<div class=\"wide\"><table>";
  for (std::size_t i = 0; i < table.size(); ++i) {
    html += "<tr>";
    for (const auto& cell : table[i]) {
      const std::string word = cell.substr(0, cell.find(':'));
      html += element(i == 0 ? "th" : "td", cell, is_one_of(word, statuses) ? word : "");
    }
    if (!plots.empty()) html += i == 0 ? "<th></th>" : "<td>" + plots[i - 1] + "</td>";
    html += "</tr>";
  }
  return html + "</table></div>\n";
}

Table suite_grid(const Report& report) {
  const auto groups = groups_of(report);
  Table grid{{"suite"}};
  for (const auto& group : groups) {
    if (const std::string isa = group.level.is_set() ? group.level.name() : "as libtorch chooses";
        !is_one_of(isa, grid[0]))
      grid[0].push_back(isa);
  }
  for (const auto& group : groups) {
    if (grid.size() == 1 || grid.back()[0] != group.suite.name())
      grid.emplace_back(grid[0].size())[0] = group.suite.name();
    const auto column = std::find(grid[0].begin(), grid[0].end(),
                                  group.level.is_set() ? group.level.name() : "as libtorch chooses") -
                        grid[0].begin();
    grid.back()[column] = name_of(group.status()) + ": " + group.detail();
  }
  return grid;
}

std::string report_html(const Report& report) {
  std::string html = element("p", describe_counts(report));
  if (!report.torch.path.empty())
    html += element("p", describe_build(report.torch)) +
            element("p", describe_host(report.host) + ", " + report.started);
  if (!report.problem.empty()) html += element("pre", report.problem);
  for (const auto& [result, others] : findings_of(report, Detail::Folded)) {
    html += element("h3", name_of(result->status) + ": " + result->id, name_of(result->status)) +
            element("pre", full_text(*result) + (others.empty() ? "" : "\nalso: " + first_few(others, 30)));
  }
  if (!report.checks.empty()) html += element("h2", "Suites") + table_html(suite_grid(report));
  if (!report.binaries.empty()) {
    html += element("h2", "Binaries") + table_html(binaries_table(report.binaries, Detail::Folded)) +
            "<details><summary>Every binary</summary>" +
            table_html(binaries_table(report.binaries, Detail::Full)) + "</details>";
  }
  if (!report.benchmarks.empty()) {
    Strings plots;
    for (const auto& benchmark : report.benchmarks)
      plots.push_back(benchmark.ratio > 0 ? ratio_plot(benchmark) : time_plot(benchmark));
    html += element("h2", "Benchmarks") + table_html(benchmarks_table(report.benchmarks), plots);
  }
  if (!report.torch.settings.empty())
    html += "<details><summary>Build settings</summary>" + table_html(settings_table(report.torch)) +
            "</details>";
  return html;
}

std::string history_html(const std::vector<Report>& history) {
  auto trends = trends_of(history);
  const Table steps = steps_table(trends);
  std::string html = element("h1", "History of " + count_of(history.size(), "run")) +
                     element("p", "Time for one call, with its 95% interval. Lower is faster.") +
                     (steps.size() > 1 ? element("h2", "Step changes") + table_html(steps)
                                       : element("p", "No step changes."));
  std::stable_sort(trends.begin(), trends.end(),
                   [](const Trend& a, const Trend& b) { return a.host < b.host; });
  for (std::size_t i = 0; i < trends.size(); ++i) {
    if (i == 0 || trends[i].host != trends[i - 1].host)
      html += (i == 0 ? "" : "</div>") + element("h2", trends[i].host) + "<div class=\"trends\">";
    html += "<div>" + element("h3", trends[i].kernel) + trend_plot(trends[i]) + "</div>\n";
  }
  return html + (trends.empty() ? "" : "</div>");
}

}  // namespace

std::string render_html(const Document& document) {
  const std::string verdict = name_of(document.worst_verdict());
  std::string html =
      kHead + element("title", "verify-torch: " + (document.reports.empty() ? "history" : verdict));
  if (!document.reports.empty()) html += element("h1", verdict, verdict);
  const bool several = document.reports.size() > 1;
  if (several) {
    for (const auto& [title, table] : matrix_tables(document))
      html += element("h2", title) + table_html(table);
  }
  for (std::size_t i = 0; i < document.reports.size(); ++i) {
    const Report& report = document.reports[i];
    const std::string heading =
        several
            ? element("summary", document.labels[i] + ": " + name_of(report.verdict), name_of(report.verdict))
            : "";
    html += several ? (report.verdict == Verdict::Verified ? "<details>" : "<details open>") + heading +
                          report_html(report) + "</details>"
                    : report_html(report);
  }
  if (!document.history.empty()) html += history_html(document.history);
  return html + "</html>\n";
}

}  // namespace vt
