#include "harness/model/verdict.h"

#include "harness/model/known_bugs.h"

namespace vt {
namespace {

void apply_waivers(Results& results, const Strings& waivers, bool everything_ran) {
  for (const auto& waiver : waivers) {
    bool used = false;
    for (auto& result : results) {
      const bool waivable =
          result.status == Status::Fail || result.status == Status::Warn || result.status == Status::Waived;
      if (!waivable || !id_matches(waiver, result.id)) continue;
      result.status = Status::Waived;
      used = true;
    }
    if (used || !everything_ran) continue;
    results.push_back({.id = "build/waiver/" + waiver,
                       .status = Status::Warn,
                       .message = "--waive " + waiver + " matches no failure or warning",
                       .fix = "Remove the waiver, or correct it: --list shows the ids.",
                       .cause = "idle waiver",
                       .incidental = true});
  }
}

void warn_of_idle_filters(Results& results, const Selection& selection) {
  const std::set filters(selection.filters.begin(), selection.filters.end());
  Results warnings;
  for (const auto& filter : filters) {
    const auto matches = [&](const std::string& id) { return id_matches(filter, id); };
    const auto answers = [&](const Result& result) {
      return matches(result.id) || std::any_of(result.stands_for.begin(), result.stands_for.end(), matches);
    };
    if (std::any_of(results.begin(), results.end(), answers)) continue;
    const OrOther<Suite> suite = suite_of(filter);
    warnings.push_back(
        {.id = "build/filter/" + filter,
         .status = Status::Warn,
         .message = "--filter " + filter + " matches no check",
         .fix = suite.value() != Suite::Other && suite.is_set() && !selection.wants(suite)
                    ? "Add --suite " + suite.name() + ": a filter only chooses among the suites that run."
                    : "Remove the filter, or correct it: --list shows the ids.",
         .incidental = true});
  }
  // Where none matches, there is no verdict, and that is said instead.
  if (warnings.size() < filters.size()) append(results, std::move(warnings));
}

// A failed check that relies on another failed check is blocked instead. A waived failure blocks nothing,
// and a wrong number does not hide a crash or hang.
void block_consequences(Results& results) {
  Strings failed;
  std::set<std::string> died;
  for (const auto& result : results) {
    if (result.status == Status::Fail) failed.push_back(result.id);
    if (result.evidence.ending) died.insert(result.id);
  }
  for (auto& result : results) {
    if (result.status != Status::Fail) continue;
    const auto root = std::find_if(failed.begin(), failed.end(), [&](const std::string& id) {
      return id != result.id && any_glob_matches(result.relies_on, id) &&
             (!result.evidence.ending || died.contains(id));
    });
    if (root == failed.end()) continue;
    result.status = Status::Blocked;
    result.message = "relies on " + *root + ", which failed. It saw: " + result.message;
    result.same_as = *root;
    std::erase(failed, result.id);  // so that two checks which rely on each other leave one failure
  }
}

void link_equal_causes(Results& results) {
  std::map<std::pair<Status, std::string>, std::string> first_with_cause;
  // An expectation follows the audit's finding about the same files, which says more.
  for (const bool expectations : {false, true}) {
    for (auto& result : results) {
      if (result.cause.empty() || !result.same_as.empty() ||
          result.id.starts_with("build/expect/") != expectations)
        continue;
      const auto [first, is_first] = first_with_cause.try_emplace({result.status, result.cause}, result.id);
      if (!is_first) result.same_as = first->second;
    }
  }
}

void sort_by_suite(Results& results) {
  const auto rank = [](const Result& result) {
    return std::pair(suite_of(result.id).value(), result.level.value());
  };
  std::stable_sort(results.begin(), results.end(),
                   [&](const Result& a, const Result& b) { return rank(a) < rank(b); });
}

std::string why_no_answer(const Results& results, const Selection& selection) {
  for (const auto& result : results) {
    if (result.status == Status::Blocked) return result.id + " has no result: " + first_line(result.message);
  }
  const bool any_ran = std::any_of(results.begin(), results.end(), [](const Result& result) {
    return !result.incidental && result.status != Status::Skip;
  });
  if (any_ran) return "";
  const bool any_skipped =
      std::any_of(results.begin(), results.end(), [](const Result& result) { return !result.incidental; });
  if (any_skipped) return selection.list_only ? "" : "no check ran: all that were chosen are skipped";
  return selection.filters.empty()
             ? "no check applies"
             : "no check in " + join(selection.suite_names(), ", ") + " matches --filter " +
                   join(selection.filters, " or ") + "; --list shows the ids";
}

}  // namespace

void conclude(Report& report, const Request& request) {
  Results& results = report.checks;
  for (auto& result : results) mark_known_bug(result, report.torch.version);
  // After a death, the checks that a filter meant may never have been listed.
  const bool all_were_listed =
      report.problem.empty() && std::none_of(results.begin(), results.end(), [](const Result& result) {
        return result.status == Status::Blocked ||
               (result.status == Status::Fail && result.id.ends_with("/load"));
      });
  if (all_were_listed) warn_of_idle_filters(results, request.selection);
  if (!request.idle_options.empty() && !results.empty())
    results.push_back(notice("build/options", request.idle_options, "Remove it, or add what it needs."));
  apply_waivers(results, request.verdict.waivers, report.problem.empty() && !request.selection.list_only);
  sort_by_suite(results);
  block_consequences(results);
  for (auto& result : results) {
    if (request.verdict.strict && result.status == Status::Warn && !result.advisory)
      result.status = Status::Fail;
    if (result.status == Status::Pass || result.status == Status::Skip || result.status == Status::Planned) {
      result.fix.clear();
      if (result.status != Status::Skip) result.cause.clear();
    } else if (!result.advisory && !result.id.starts_with("build/filter/")) {
      const std::string filter = result.evidence.needs_other_level ? "ops/*/" + file_name(result.id)
                                 : result.comes_with.empty()       ? result.id
                                                                   : result.comes_with;
      result.rerun = rerun_command(request, report.torch.path, filter);
    }
  }
  link_equal_causes(results);

  if (count(results, Status::Fail) > 0) {
    report.verdict = Verdict::Failed;
    return;
  }
  if (report.problem.empty()) report.problem = why_no_answer(results, request.selection);
  report.verdict =
      report.problem.empty() && !request.selection.list_only ? Verdict::Verified : Verdict::Unverified;
}

}  // namespace vt
