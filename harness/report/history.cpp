#include "harness/report/history.h"

#include <set>

#include "harness/model/traits.h"
#include "harness/model/wording.h"

namespace vt {
namespace {

std::string version_and_commit(const Report& run) {
  // "Unknown" where the build had no repository.
  const std::string commit = value_or_empty(run.torch.settings, "COMMIT_SHA");
  const bool is_known = !commit.empty() && commit.find_first_not_of("0123456789abcdef") == std::string::npos;
  return trim(run.torch.version + (is_known ? " (" + commit.substr(0, 7) + ')' : ""));
}

// With a value for each setting of the other run, where both lines of the history list theirs.
StringMap traits_of(const Report& run, const Report& other) {
  StringMap traits;
  // The first histories keep the commit alone.
  if (run.torch.settings.size() > 1) {
    for (const auto& [key, value] : other.torch.settings) traits[key];
  }
  for (const auto& [key, value] : run.torch.settings) traits[key] = value;
  traits.erase("TORCH_VERSION");
  traits["version"] = run.torch.version;
  traits["BLAS"] = run.torch.blas;
  traits["ABI"] = run.torch.abi;
  traits["CPU"] = run.host.cpu;
  if (run.torch.runtime) traits["dispatch level"] = run.torch.runtime->dispatch.name();
  if (run.counting) traits["BLAS kernels"] = run.counting->blas_kernels;
  if (run.baseline && run.baseline->kind == BaselineKind::Libtorch)
    traits["the baseline's version"] = run.baseline->version;
  return traits;
}

}  // namespace

std::string label_of(const Report& run) { return run.started.substr(0, 10) + ", " + version_and_commit(run); }

std::string describe_run(const Report& run, std::size_t number) {
  return fmt::format("run {}, {}, {}", number, replace_all(run.started.substr(0, 16), "T", " "),
                     version_and_commit(run));
}

std::string describe_quantity(const Trend& trend) {
  return trend.quantity == Quantity::PairedRatio ? "time over the baseline's"
         : trend.quantity == Quantity::Time      ? "time on " + trend.conditions
                                                 : "instructions on " + trend.conditions;
}

std::vector<StepChange> steps_of(const std::vector<Trend>& trends) {
  std::vector<StepChange> steps;
  for (const auto& trend : trends) {
    for (const auto& [first, ratio] : trend.steps)
      steps.push_back(
          {trend.kernel, describe_quantity(trend), ratio, trend.points[first - 1], trend.points[first]});
  }
  std::stable_sort(steps.begin(), steps.end(), [](const StepChange& a, const StepChange& b) {
    return std::pair(a.after.number, a.ratio) > std::pair(b.after.number, b.ratio);
  });
  return steps;
}

Table steps_table(const std::vector<StepChange>& steps) {
  Table table{{"kernel", "step", "since", "first seen in", "of"}};
  for (const auto& step : steps) {
    table.push_back({step.kernel, fixed(step.ratio, 2) + (step.ratio > 1 ? "x, slower" : "x, faster"),
                     fmt::format("run {}", step.before.number),
                     describe_run(*step.after.run, step.after.number), step.quantity});
  }
  return table;
}

std::map<std::size_t, Strings, std::greater<>> changes_at(const std::vector<StepChange>& steps) {
  std::map<std::size_t, Strings, std::greater<>> changes;
  // Kernels that step in one run may last have been measured in different ones.
  std::set<std::pair<std::size_t, std::size_t>> compared;
  for (const auto& step : steps) {
    if (!compared.emplace(step.before.number, step.after.number).second) continue;
    Strings& lines = changes[step.after.number];
    const Report& before = *step.before.run;
    const Report& after = *step.after.run;
    const auto found = differences(traits_of(before, after), traits_of(after, before));
    for (const auto& [trait, then, now] : found)
      lines.push_back(fmt::format("{}: {} in run {}, then {}", trait, then, step.before.number, now));
    if (found.empty())
      lines.push_back(
          fmt::format("no setting that the history holds differs from run {}", step.before.number));
  }
  return changes;
}

Table failed_runs_table(const std::vector<Report>& history) {
  constexpr std::size_t kMostRows = 20;
  Table table{{"run that failed", "slower kernels"}};
  std::size_t earlier = 0;
  for (std::size_t number = history.size(); number > 0; --number) {
    const Report& run = history[number - 1];
    if (run.verdict != Verdict::Failed) continue;
    if (table.size() > kMostRows) {
      ++earlier;
      continue;
    }
    Strings slower;
    for (const auto& one : worst_first(run.benchmarks)) {
      if (one.change == Change::Slower) slower.push_back(one.id);
    }
    table.push_back(
        {describe_run(run, number), slower.empty() ? "none; another check failed" : first_few(slower)});
  }
  if (earlier > 0) table.push_back({"and " + count_of(earlier, "earlier run"), ""});
  return table;
}

}  // namespace vt
