#include "harness/model/observation.h"

#include "harness/model/suite.h"

#include <functional>

namespace vt {

bool Observation::can_be_located() const {
  return is<Wrong>() && !is_users_own && !worker_id.empty() &&
         (is_of_case_file
              ? level.is_set()
              : suite_of(id).is_one_of({Suite::Tensor, Suite::Vec, Suite::Ops, Suite::Blas, Suite::Deep}));
}

bool Observation::is_fault() const {
  return is<Unmet>() || is<Wrong>() || is<Died>() || (is<Threw>() && as<Threw>()->kind == Threw::Kind::Error);
}

std::optional<Ending> Observation::ending() const {
  return is<Died>() ? std::optional(as<Died>()->ending) : std::nullopt;
}

void append(Observations& observations, Observations more) {
  observations.insert(observations.end(), std::make_move_iterator(more.begin()),
                      std::make_move_iterator(more.end()));
}

bool has_fault(const Observations& observations) {
  return std::any_of(observations.begin(), observations.end(), std::mem_fn(&Observation::is_fault));
}

Observation from_findings(const std::string& id, const Strings& findings, const Outcome& outcome,
                          const std::string& fix, const std::string& otherwise) {
  if (findings.empty()) return {id, kRight, otherwise};
  constexpr std::size_t kShown = 8;
  Strings lines = findings;
  if (lines.size() > kShown + 1) {
    lines.resize(kShown);
    lines.push_back("and " + std::to_string(findings.size() - kShown) + " more");
  }
  return {id, outcome, join(lines, "\n"), fix};
}

Observation notice(const std::string& id, const Strings& findings, const std::string& fix) {
  Observation observation = from_findings(id, findings, kConcern, fix);
  observation.incidental = observation.advisory = true;
  return observation;
}

}  // namespace vt
