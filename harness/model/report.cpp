#include "harness/model/report.h"

namespace vt {

double median(std::vector<double> values) {
  std::sort(values.begin(), values.end());
  return (values.at(values.size() / 2) + values.at((values.size() - 1) / 2)) / 2;
}

std::string name_of(Status status) {
  static const Strings names{"pass", "warn", "fail", "skip", "blocked", "waived", "planned"};
  return names.at(static_cast<std::size_t>(status));
}

std::string name_of(Verdict verdict) {
  return verdict == Verdict::Verified ? "verified" : verdict == Verdict::Failed ? "failed" : "unverified";
}

std::size_t count(const Results& results, Status status) {
  return std::count_if(results.begin(), results.end(),
                       [&](const Result& result) { return result.status == status; });
}

void append(Results& results, Results more) {
  results.insert(results.end(), std::make_move_iterator(more.begin()), std::make_move_iterator(more.end()));
}

Result blocked_by_machine(Result result) {
  result.status = Status::Blocked;
  result.fix =
      "The cause lies outside the build: memory or processes ran out, or somebody ended the worker. "
      "Look at ulimit -v and -u, and run again, with --jobs 1 if need be.";
  result.cause = result.fix;
  return result;
}

Result judged(const std::string& id, const Strings& findings, Status status, const std::string& fix,
              const std::string& otherwise) {
  if (findings.empty()) return {id, Status::Pass, otherwise};
  constexpr std::size_t kShown = 8;
  Strings lines = findings;
  if (lines.size() > kShown + 1) {
    lines.resize(kShown);
    lines.push_back("and " + std::to_string(findings.size() - kShown) + " more");
  }
  return {id, status, join(lines, "\n"), fix};
}

Result notice(const std::string& id, const Strings& findings, const std::string& fix) {
  Result result = judged(id, findings, Status::Warn, fix);
  result.incidental = result.advisory = true;
  return result;
}

}  // namespace vt
