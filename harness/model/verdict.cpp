#include "harness/model/verdict.h"

#include "harness/model/host_levels.h"
#include "harness/model/judge.h"
#include "harness/model/plan.h"
#include "harness/model/rerun.h"
#include "harness/model/unanswered.h"
#include "harness/protocol/needs.h"

namespace vt {
namespace {

// After a death, the checks that a filter meant may never have been listed.
bool were_all_listed(const Report& report) {
  const auto cut_it_short = [](const Observation& one) {
    return one.is(NotRun::Why::Prevented) || (one.is_fault() && one.id.ends_with("/load"));
  };
  return report.problem.empty() &&
         std::none_of(report.observations.begin(), report.observations.end(), cut_it_short);
}

std::string why_no_answer(const Results& results, const Selection& selection) {
  for (const auto& result : results) {
    if (result.status == Status::Blocked) return result.id + " has no result: " + first_line(result.message);
  }
  const bool any_ran = std::any_of(results.begin(), results.end(), [](const Result& result) {
    return !result.basis.incidental && result.status != Status::Skip;
  });
  if (any_ran) return "";
  const bool any_skipped = std::any_of(results.begin(), results.end(),
                                       [](const Result& result) { return !result.basis.incidental; });
  if (any_skipped) return selection.list_only ? "" : "no check ran: all that were chosen are skipped";
  if (selection.filters.empty()) return "no check applies";
  const std::string about_suite = advice_on_suite_of(selection.filters[0], selection);
  return "no check in " + join(selection.suite_names(), ", ") + " matches --filter " +
         join(selection.filters, " or ") +
         (about_suite.empty() ? "; --list shows the ids" : ". " + about_suite);
}

Strings parts_not_run(const Report& report, const Selection& selection) {
  const auto has = [&](const std::string& pattern, Status status) {
    return std::any_of(report.checks.begin(), report.checks.end(), [&](const Result& result) {
      return result.status == status && glob_matches(pattern, result.id);
    });
  };
  const auto lacked = [&](const std::string& pattern) {
    return std::any_of(report.checks.begin(), report.checks.end(), [&](const Result& result) {
      return result.basis.is<NotRun>() && glob_matches(pattern, result.basis.as<NotRun>()->lacking);
    });
  };
  Strings parts;
  if (!report.torch.runtime && !has("ctest/*", Status::Pass) && !has("build/extension/*/load", Status::Pass))
    return {"any code of the build"};
  if (has("build/extension/*/load", Status::Skip)) parts.emplace_back("an extension's code");
  if (!report.torch.runtime) return parts;
  const std::set<std::string>& features = report.torch.runtime->features;
  for (const Suite suite : {Suite::Mps, Suite::Cuda}) {
    const std::string device = name_of(suite);
    if (!features.contains(device + "-built") && !features.contains(device + "-unloadable")) continue;
    if (!has(device + "/*", Status::Pass) || lacked(device))
      parts.emplace_back(has("custom/" + device + "/*", Status::Pass) ? "GPU code besides your own checks"
                                                                      : "GPU code");
    else if (!runs_sweep(suite, selection))
      parts.push_back("most operators on the GPU (see --suite " + device + ')');
    if (has("custom/" + device + "/*", Status::Skip)) parts.emplace_back("some of your calls on the GPU");
    if (has(device + "/attention/*", Status::Skip))
      parts.emplace_back("some of the GPU's attention backends");
  }
  if (features.contains("xpu-built")) parts.emplace_back("XPU kernels");
  for (const Level level : levels_of(report.host.arch)) {
    if (!why_host_lacks(level, report.host).empty()) parts.push_back("the " + name_of(level) + " level");
  }
  std::set<std::string> backends;
  for (const auto& result : report.checks) {
    if (const auto* right = result.basis.as<Right>())
      backends.insert(right->not_reached.begin(), right->not_reached.end());
  }
  for (const auto& backend : backends) parts.push_back("some " + backend + " kernels");
  const auto levels = levels_of(report.host.arch);
  const auto has_operators = [&](Level level) {
    return has("ops/" + name_of(level) + "/*", Status::Pass) && !has("vec/" + name_of(level), Status::Skip);
  };
  if (std::count_if(levels.begin(), levels.end(), has_operators) == 1)
    parts.emplace_back("the comparison between levels");
  if (has("ops/*", Status::Pass) && !runs_large_cases(report.host, selection))
    parts.emplace_back("real sizes, which --suite all runs");
  const auto is_of_case_file = [](const Result& result) { return result.basis.is_of_case_file; };
  if (std::any_of(report.checks.begin(), report.checks.end(), is_of_case_file))
    parts.emplace_back("your model from end to end (each of its calls ran alone, on made-up inputs)");
  if (lacked(needs::kGigabytes + "*")) parts.emplace_back("sizes that need more memory");
  if (report.torch.has_python_package && !has("build/python/*", Status::Pass))
    parts.emplace_back("the Python side");
  return parts;
}

void mention_waivers(Results& results, const Waivers& waivers) {
  for (auto& result : results) {
    for (const auto& waiver : waivers) {
      if (result.status == Status::Fail && id_matches(waiver.id, result.id))
        result.fix =
            trim(result.fix + " The waiver at " + waiver.place + " is for other versions or platforms.");
    }
  }
}

}  // namespace

void conclude(Report& report, Request request) {
  const Waivers for_other_builds = remove_waivers_not_for(report.torch, request.verdict.waivers);
  const Selection& selection = request.selection;
  Observations& observations = report.observations;
  if (were_all_listed(report)) append(observations, unanswered_choices(observations, selection));
  if (!request.idle_options.empty() && !observations.empty())
    observations.push_back(notice("build/options", request.idle_options, "Remove it, or add what it needs."));
  const Policy policy{source_version_of(report.torch), selection, request.verdict};
  if (!request.verdict.waivers.empty() && report.problem.empty() && !selection.list_only)
    append(observations, idle_waivers(judge(observations, policy), request.verdict.waivers, selection));
  report.checks = judge(observations, policy);
  mention_waivers(report.checks, for_other_builds);
  for (auto& result : report.checks) {
    if (!request.locates && result.status == Status::Fail && result.basis.can_be_located() &&
        report.host.os != Os::Windows)
      result.fix = trim(result.fix + " --locate looks for the source file or library at fault.");
  }
  add_rerun_commands(report.checks, request, report.torch.path);
  report.not_covered = parts_not_run(report, selection);

  if (count(report.checks, Status::Fail) > 0) {
    report.verdict = Verdict::Failed;
    return;
  }
  if (report.problem.empty()) report.problem = why_no_answer(report.checks, selection);
  report.verdict = report.problem.empty() && !selection.list_only ? Verdict::Verified : Verdict::Unverified;
}

}  // namespace vt
