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

}  // namespace vt
