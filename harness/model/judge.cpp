#include "harness/model/judge.h"

#include <climits>

#include "harness/model/causes.h"

namespace vt {
namespace {

struct Decided {
  Ruling ruling;
  const Waiver* waiver = nullptr;
  const Decided* root = nullptr;  // the check whose fault explains this one's
  bool is_settled = false;        // whether it has a root is known

  [[nodiscard]] const Observation& basis() const { return *ruling.basis; }
  [[nodiscard]] bool is_waived() const { return waiver != nullptr; }
};

std::vector<Ruling> rulings_on(const Observations& observations, const Policy& policy) {
  std::map<std::string_view, std::size_t> places;
  std::vector<std::vector<const Observation*>> by_check;
  for (const auto& observation : observations) {
    const auto [place, is_new] = places.try_emplace(observation.id, by_check.size());
    if (is_new) by_check.emplace_back();
    by_check[place->second].push_back(&observation);
  }
  std::vector<Ruling> rulings;
  for (const auto& seen : by_check) {
    if (Ruling ruling = rule_on(seen, policy.source_version, policy.selection); ruling.basis != nullptr)
      rulings.push_back(std::move(ruling));
  }
  return rulings;
}

// A check that never ran has nothing to waive.
const Waiver* waiver_of(const Ruling& ruling, const Waivers& waivers) {
  if (ruling.standing < Standing::Concern || ruling.standing == Standing::Prevented) return nullptr;
  const auto names_it = [&](const Waiver& waiver) { return id_matches(waiver.id, ruling.basis->id); };
  const auto found = std::find_if(waivers.begin(), waivers.end(), names_it);
  return found == waivers.end() ? nullptr : &*found;
}

// Gives a root to each check whose faults are all explained by faults of checks that it relies on. A root is
// settled before what it explains, so no check is ever explained by itself.
class RootFinder {
 public:
  explicit RootFinder(std::vector<Decided>& all) {
    for (auto& check : all) {
      const bool has_fault = check.ruling.standing == Standing::Fault ||
                             (check.ruling.standing == Standing::OutsideFault && check.is_waived());
      if (has_fault) faulty_.push_back(&check);
    }
    for (Decided* check : faulty_) settle(*check);
    for (auto& check : all) {
      if (check.ruling.standing != Standing::Prevented) continue;
      for (const Decided* other : relied_on_by(check)) {
        if (other->basis().id == check.basis().same_as) check.waiver = other->waiver;
      }
    }
  }

 private:
  const std::vector<Decided*>& relied_on_by(const Decided& check) {
    const auto [entry, is_new] = relied_on_.try_emplace(check.basis().relies_on);
    for (Decided* other : is_new ? faulty_ : std::vector<Decided*>()) {
      if (any_glob_matches(entry->first, other->basis().id)) entry->second.push_back(other);
    }
    return entry->second;
  }

  void settle(Decided& check) {
    if (!visited_.insert(&check).second) return;
    const std::vector<Decided*>& candidates = relied_on_by(check);
    for (Decided* other : candidates) settle(*other);
    if (!check.is_waived()) check.root = root_among(candidates, check.ruling);
    if (check.root != nullptr) check.waiver = check.root->waiver;
    check.is_settled = true;
  }

  // A waived one only if no other explains any of it.
  static const Decided* root_among(const std::vector<Decided*>& candidates, const Ruling& ruling) {
    const Decided* root = nullptr;
    for (const Observation* fault : ruling.decisive) {
      bool is_explained = false;
      for (const Decided* other : candidates) {
        if (!other->is_settled || !fault->is_fault() || !explains(other->ruling, *fault)) continue;
        is_explained = true;
        if (root == nullptr || (root->is_waived() && !other->is_waived())) root = other;
      }
      if (!is_explained) return nullptr;
    }
    return root;
  }

  std::vector<Decided*> faulty_;
  std::map<Strings, std::vector<Decided*>> relied_on_;
  std::set<const Decided*> visited_;
};

Status status_of(const Decided& check, bool strict) {
  if (check.is_waived()) return Status::Waived;
  switch (check.ruling.standing) {
    case Standing::None:
    case Standing::Skipped: return Status::Skip;
    case Standing::Listed: return Status::Planned;
    case Standing::Right: return Status::Pass;
    case Standing::KnownDefect:
      // Under --strict too, the user has not asked about that CPU.
      if (!check.ruling.known->is_defect()) return Status::Warn;
      [[fallthrough]];
    case Standing::Concern: return strict && !check.basis().advisory ? Status::Fail : Status::Warn;
    case Standing::Unanswered:
    case Standing::Prevented:
    case Standing::OutsideFault: return Status::Blocked;
    case Standing::Fault: break;
  }
  return check.root != nullptr ? Status::Blocked : Status::Fail;
}

Result result_of(const Decided& check, bool strict) {
  const Ruling& ruling = check.ruling;
  const Observation& basis = check.basis();
  const std::string root = check.root != nullptr ? check.root->basis().id : "";
  return {.id = basis.id,
          .status = status_of(check, strict),
          .message = (root.empty() ? "" : "relies on " + root + ", which failed. It saw: ") + ruling.message,
          .fix = ruling.standing > Standing::Right ? ruling.fix : "",
          .level = basis.level,
          .seconds = basis.seconds,
          .same_as = root.empty() ? basis.same_as : root,
          .known_defect = ruling.standing == Standing::KnownDefect ? ruling.known->reference : "",
          .waiver_reason = check.is_waived() ? check.waiver->reason : "",
          .drift = basis.drift,
          .basis = basis};
}

// Each result names the deepest one with the same status, cause and reason for a waiver.
void link_equal_causes(const std::vector<Decided>& checks, Results& results) {
  std::vector<std::pair<int, std::size_t>> order;
  for (std::size_t i = 0; i < results.size(); ++i) {
    const Standing standing = checks[i].ruling.standing;
    if (standing == Standing::Right || standing == Standing::Listed || !results[i].same_as.empty()) continue;
    // An expectation follows the audit's finding about the same files, which says more.
    order.emplace_back(results[i].id.starts_with("build/expect/") ? INT_MAX : depth_of(results[i].id), i);
  }
  std::sort(order.begin(), order.end());
  std::map<std::tuple<Status, std::string, std::string>, std::string> first_with_cause;
  for (const auto& [depth, i] : order) {
    const std::string cause = cause_of(checks[i].ruling);
    if (cause.empty()) continue;
    const auto [first, is_first] =
        first_with_cause.try_emplace({results[i].status, cause, results[i].waiver_reason}, results[i].id);
    if (!is_first) results[i].same_as = first->second;
  }
}

}  // namespace

Results judge(const Observations& observations, const Policy& policy) {
  std::map<std::pair<Suite, Level>, std::vector<Decided>> by_group;
  for (auto& ruling : rulings_on(observations, policy)) {
    const Waiver* waiver = waiver_of(ruling, policy.options.waivers);
    auto& group = by_group[{suite_of(ruling.basis->id).value(), ruling.basis->level.value()}];
    group.push_back({std::move(ruling), waiver});
  }
  std::vector<Decided> checks;
  for (auto& [name, group] : by_group) std::move(group.begin(), group.end(), std::back_inserter(checks));
  const RootFinder roots(checks);
  Results results;
  results.reserve(checks.size());
  for (const auto& check : checks) results.push_back(result_of(check, policy.options.strict));
  link_equal_causes(checks, results);
  return results;
}

std::string source_version_of(const Build& build) {
  return build.runtime && !build.runtime->source_version.empty() ? build.runtime->source_version
                                                                 : build.version;
}

Observations faults_of_build(const Observations& observations, const Build& build) {
  Observations faults;
  if (!has_fault(observations)) return faults;
  for (const auto& ruling : rulings_on(observations, {source_version_of(build)})) {
    if (ruling.standing == Standing::Fault) faults.push_back(*ruling.basis);
  }
  return faults;
}

}  // namespace vt
