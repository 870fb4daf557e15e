#include <sstream>

#include "harness/model/fingerprint.h"
#include "harness/model/wording.h"
#include "harness/os/interrupt.h"
#include "harness/report/benchmarks.h"
#include "harness/report/history.h"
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
.kernels{font-size:14px;white-space:nowrap}.kernels th,.kernels td{padding-right:1em}
.pass,.verified,.faster{color:var(--pass)}.fail,.failed,.slower{color:var(--fail)}.skip{color:var(--dim)}.plain{color:var(--plain)}
.warn,.blocked,.waived,.unverified,.inconclusive{color:var(--warn)}
.trends{display:grid;grid-template-columns:repeat(auto-fill,minmax(310px,1fr));gap:0 1.5em}
svg{fill:currentColor;font-size:10px;color:var(--dim)}line{stroke:currentColor}.axis{stroke:var(--rule)}.range{stroke-width:4;opacity:.55}
a{color:var(--plain)}:target{text-decoration:underline}.ring{fill:transparent;stroke:currentColor}
.step{stroke-dasharray:3 2}.band{fill:var(--plain);opacity:.18}polyline{fill:none;stroke:var(--plain)}.end{text-anchor:end}.middle{text-anchor:middle}
</style>
)";

// A cell that starts with a status takes its colour.
Node add_table(Node parent, const Table& table) {
  static const Strings statuses =
      split("pass verified faster fail failed slower skip warn blocked waived unverified inconclusive", " ");
  const Node element = add_element(add_element(parent, "div", "", "wide"), "table");
  for (std::size_t i = 0; i < table.size(); ++i) {
    const Node row = add_element(element, "tr");
    for (const auto& cell : table[i]) {
      const std::string word = cell.substr(0, cell.find(':'));
      add_element(row, i == 0 ? "th" : "td", cell, is_one_of(word, statuses) ? word : "");
    }
  }
  return element;
}

Node add_titled_table(Node parent, const std::string& title, const Table& table) {
  add_element(parent, "h2", title);
  return add_table(parent, table);
}

Node add_details(Node parent, const std::string& summary, const std::string& style = "") {
  const Node details = add_element(parent, "details");
  add_element(details, "summary", summary, style);
  return details;
}

Table suite_grid(const Report& report) {
  const auto groups = groups_of(report);
  Table grid{{"suite"}};
  const auto heading = [](const Group& group) {
    return group.part.empty() ? "as libtorch chooses" : group.part;
  };
  for (const auto& group : groups) {
    if (!is_one_of(heading(group), grid[0])) grid[0].push_back(heading(group));
  }
  for (const auto& group : groups) {
    if (grid.size() == 1 || grid.back()[0] != group.suite.name())
      grid.emplace_back(grid[0].size())[0] = group.suite.name();
    const auto column = std::find(grid[0].begin(), grid[0].end(), heading(group)) - grid[0].begin();
    grid.back()[column] = name_of(group.status()) + ": " + group.detail();
  }
  return grid;
}

void add_benchmarks(Node parent, const Report& report) {
  add_element(parent, "h2", "Benchmarks");
  for (const auto& line : describe_method(report)) add_element(parent, "p", line);
  if (const auto operators = largest_changes_first(report.benchmarks); !operators.empty()) {
    add_element(parent, "h3", "What each operator adds to the time of your cases");
    add_workload_plot(parent, operators);
  }
  const auto benchmarks = worst_first(report.benchmarks);
  const Node table = add_table(parent, benchmarks_table(benchmarks));
  set_attribute(table, "class", "kernels");
  add_kernel_plots(table, benchmarks);
}

// Of a check in the report with that number.
std::string finding_anchor(std::size_t report, const std::string& id) {
  return fmt::format("report{}-{}", report + 1, fingerprint(id));
}

void add_report(Node parent, const Report& report, std::size_t number) {
  add_element(parent, "p", describe_outcome(report));
  if (!report.torch.path.empty()) {
    add_element(parent, "p", describe_build(report.torch));
    add_element(parent, "p", describe_host(report.host) + ", " + report.started);
    if (report.bridge) add_element(parent, "p", describe_bridge(*report.bridge));
  }
  if (!report.problem.empty()) add_element(parent, "pre", report.problem);
  for (const auto& [result, others] : findings_of(report, Detail::Folded)) {
    set_attribute(
        add_element(parent, "h3", name_of(result->status) + ": " + result->id, name_of(result->status)), "id",
        finding_anchor(number, result->id));
    add_element(parent, "pre",
                full_text(*result) + (others.empty() ? "" : "\nalso: " + first_few(others, 30)));
  }
  if (!report.checks.empty()) add_titled_table(parent, "Suites", suite_grid(report));
  if (const std::string text = describe_operators(report); !text.empty()) add_element(parent, "p", text);
  if (!report.binaries.empty()) {
    add_titled_table(parent, "Binaries", binaries_table(report.binaries, Detail::Folded));
    add_table(add_details(parent, "Every binary"), binaries_table(report.binaries, Detail::Full));
  }
  if (!report.benchmarks.empty()) add_benchmarks(parent, report);
  if (!report.torch.settings.empty())
    add_table(add_details(parent, "Build settings"), settings_table(report.torch));
}

void link_to_findings(Node element, const Table& table, const Document& document) {
  for (std::size_t column = 0; column < document.reports.size(); ++column) {
    StringMap shown_under;
    for (const auto& [result, others] : findings_of(document.reports[column], Detail::Folded)) {
      shown_under[result->id] = result->id;
      for (const auto& id : others) shown_under[id] = result->id;
    }
    Node row = element.first_child();
    for (auto texts = table.begin() + 1; texts != table.end(); ++texts) {
      row = row.next_sibling();
      const auto finding = shown_under.find(texts->front());
      if (finding == shown_under.end()) continue;
      Node cell = *std::next(row.begin(), static_cast<std::ptrdiff_t>(column) + 1);
      const std::string& status = (*texts)[column + 1];
      cell.remove_children();
      set_attribute(add_element(cell, "a", status, status), "href",
                    '#' + finding_anchor(column, finding->second));
    }
  }
}

void add_several_reports(Node page, const Document& document) {
  for (const auto& [title, table, kind] : matrix_tables(document, Detail::Full)) {
    const Node element =
        kind == MatrixTable::Kind::Minor
            ? add_table(add_details(page, fmt::format("{} ({})", title, table.size() - 1)), table)
            : add_titled_table(page, title, table);
    if (kind == MatrixTable::Kind::Findings) link_to_findings(element, table, document);
  }
  for (std::size_t i = 0; i < document.reports.size(); ++i) {
    const Report& report = document.reports[i];
    const Node details =
        add_details(page, document.labels[i] + ": " + name_of(report.verdict), name_of(report.verdict));
    if (report.verdict != Verdict::Verified) set_attribute(details, "open", "");
    add_report(details, report, i);
  }
}

void add_step_changes(Node page, const std::vector<StepChange>& steps, const std::vector<Report>& history) {
  Node row = add_titled_table(page, "Step changes", steps_table(steps)).first_child();
  add_element(row, "th");
  for (const auto& step : steps) {
    row = row.next_sibling();
    set_attribute(add_element(add_element(row, "td"), "a", "what changed"), "href",
                  '#' + anchor_of(step.after.number));
  }
  for (const auto& [number, changes] : changes_at(steps)) {
    set_attribute(add_element(page, "h3", "What changed in " + describe_run(history[number - 1], number)),
                  "id", anchor_of(number));
    add_element(page, "pre", join(changes, "\n"));
  }
}

const char* how_to_read(Quantity quantity) {
  return quantity == Quantity::Instructions
             ? "For one call. Counts miss cache and threading effects, and fewer instructions can be slower."
         : quantity == Quantity::PairedRatio
             ? "Both builds were timed side by side, so the runner's speed cancels."
             : "For one call, with its 95% interval. Times move with the runner, so steps are marked only "
               "among runs that have nothing surer.";
}

void add_trends(Node page, const std::vector<Trend>& trends) {
  Node grid;
  std::string heading;
  for (const auto& trend : trends) {
    throw_if_interrupted();
    if (const std::string quantity = describe_quantity(trend); quantity != heading) {
      heading = quantity;
      const Node section = add_details(page, upper(heading.substr(0, 1)) + heading.substr(1));
      if (trend.quantity != Quantity::Time || trends[0].quantity == Quantity::Time)
        set_attribute(section, "open", "");
      add_element(section, "p", how_to_read(trend.quantity));
      grid = add_element(section, "div", "", "trends");
    }
    const Node cell = add_element(grid, "div");
    add_element(cell, "h3", trend.kernel);
    add_trend_plot(cell, trend);
  }
}

void add_history(Node page, const std::vector<Report>& history) {
  const auto trends = trends_of(history);
  add_element(page, "h1", "History of " + count_of(history.size(), "run"));
  add_element(page, "p", "Lower is faster. A red ring marks a run that failed, and a dashed line a step.");
  if (const auto steps = steps_of(trends); steps.empty()) {
    add_element(page, "p", "No step changes.");
  } else {
    add_step_changes(page, steps, history);
  }
  if (const Table failed = failed_runs_table(history); failed.size() > 1)
    add_titled_table(page, "Failed runs", failed);
  add_trends(page, trends);
}

}  // namespace

std::string render_html(const Document& document) {
  const std::string verdict = name_of(document.worst_verdict());
  pugi::xml_document markup;
  const Node page = markup.root();
  add_element(page, "title", "verify-torch: " + (document.reports.empty() ? "history" : verdict));
  if (!document.reports.empty()) add_element(page, "h1", verdict, verdict);
  if (document.reports.size() == 1) add_report(page, document.reports[0], 0);
  if (document.reports.size() > 1) add_several_reports(page, document);
  if (!document.history.empty()) add_history(page, document.history);
  std::ostringstream html;
  html << kHead;
  // HTML has no <td/>.
  markup.save(html, "",
              pugi::format_indent | pugi::format_no_declaration | pugi::format_no_empty_element_tags);
  html << "</html>\n";
  return html.str();
}

}  // namespace vt
