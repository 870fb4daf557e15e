#include "suites/ops/levels.h"

#include <cmath>
#include "harness/model/wording.h"
#include "harness/os/log.h"
#include "harness/protocol/channel.h"
#include "suites/ops/operators.h"

namespace vt {
namespace {

// One operator at each level, the lowest first.
using Siblings = std::vector<const Observation*>;

struct Dispute {
  const Observation* suspect;
  const Observation* trusted;
  const Observation* witness;  // a third level that agrees with the trusted one, or null
};

bool is_compared_between_levels(const Observation& one) {
  return suite_of(one.id) == Suite::Ops || (one.is_of_case_file && one.level.is_set());
}

std::string at_any_level(const std::string& id) {
  Strings parts = split(id, "/");
  parts.at(1) = "*";
  return join(parts, "/");
}

// On the cases that both have run: an older CPU has fewer quantised engines.
bool agree(const Observation& first, const Observation& second) {
  std::map<double, Checksum> others;
  for (const auto& sum : second.checksums) others[sum.key] = sum;
  return std::all_of(first.checksums.begin(), first.checksums.end(), [&](const Checksum& sum) {
    const auto other = others.find(sum.key);
    return other == others.end() ||
           std::fabs(sum.value - other->second.value) <= std::max(sum.rounding, other->second.rounding);
  });
}

// The checksums are of the widest dtype alone.
std::string which_dtype_is_wrong(const Observation& fault, const Siblings& siblings) {
  const Wrong* wrong = fault.as<Wrong>();
  if (wrong == nullptr || wrong->compared_with.empty()) return "";
  const auto sound = std::find_if_not(siblings.begin(), siblings.end(), std::mem_fn(&Observation::is_fault));
  if (sound != siblings.end() && !agree(fault, **sound))
    return fmt::format("the widest dtype is wrong at the {} level: the {} level passes, with another result",
                       fault.level.name(), (*sound)->level.name());
  if (!wrong->is_undecided) return "";
  return sound == siblings.end() ? fmt::format("no third result says whether {} or {} is wrong", wrong->dtype,
                                               wrong->compared_with)
                                 : fmt::format("the {} level agrees with {}, so {} is wrong",
                                               (*sound)->level.name(), wrong->compared_with, wrong->dtype);
}

// A level with no fault of its own is trusted first, then one that another agrees with, and then the lowest,
// whose code is the plainest.
std::vector<Dispute> disputes_among(const Siblings& siblings) {
  const auto witness_for = [&](const Observation* one) -> const Observation* {
    const auto found = std::find_if(siblings.begin(), siblings.end(), [&](const Observation* other) {
      return other != one && agree(*other, *one);
    });
    return found == siblings.end() ? nullptr : *found;
  };
  const auto doubts = [&](const Observation* one) {
    return std::pair(one->is_fault(), witness_for(one) == nullptr);
  };
  const Observation* trusted =
      *std::min_element(siblings.begin(), siblings.end(),
                        [&](const Observation* a, const Observation* b) { return doubts(a) < doubts(b); });
  std::vector<Dispute> disputes;
  for (const Observation* one : siblings) {
    if (one != trusted && !agree(*one, *trusted)) disputes.push_back({one, trusted, witness_for(trusted)});
  }
  return disputes;
}

// The full comparison speaks for the first run only if the second repeated it.
std::optional<Observation> unless_repeated(const Observation& first, const Observation& other,
                                           const Observations& again) {
  const auto second =
      std::find_if(again.begin(), again.end(), [&](const Observation& one) { return one.id == first.id; });
  const bool has_results = second != again.end() && !second->checksums.empty();
  if (has_results ? agree(first, *second) : second != again.end() && second->is_fault()) return std::nullopt;
  Observation fault = first;
  fault.outcome = Wrong{};
  fault.message = fmt::format("its results differ from the {} level's, and {}", other.level.name(),
                              has_results ? "a second process gave other results for the same inputs"
                                          : "a second process gave none to compare in full");
  fault.fix =
      "A kernel whose results come and go reads memory that it never wrote, or has a race. It may take "
      "several runs to see it again. Rebuild from clean with plain flags, or with another compiler.";
  for (const auto& one : has_results ? Observations() : again)
    fault.obstacle = std::max(fault.obstacle, one.obstacle);
  return fault;
}

Observations settle(Level trusted_level, const std::vector<Dispute>& disputes, const Subject& subject,
                    const WorkerFiles& files) {
  Strings trusted_ids;
  Strings suspect_ids;
  for (const auto& dispute : disputes) {
    trusted_ids.push_back(dispute.trusted->id);
    suspect_ids.push_back(dispute.suspect->id);
  }
  log_debug("comparing in full with the " + name_of(trusted_level) + " level: " + first_few(suspect_ids));
  const fs::path folder = create_unique_folder(subject.cache.scratch());
  Observations again = run_operators(subject, files, trusted_ids, {{channel::kSaveResultsVariable, folder}});
  const StringMap comparing{{channel::kTrustedResultsVariable, folder},
                            {channel::kTrustedNameVariable, "the " + name_of(trusted_level) + " level"},
                            {channel::kOtherBuildVariable, ""}};
  for (auto& one : run_operators(subject, files, suspect_ids, comparing)) {
    one.worker_environment = comparing;
    again.push_back(std::move(one));
  }
  Observations added;
  for (const auto& [suspect, trusted, witness] : disputes) {
    if (const auto fault = unless_repeated(*suspect, *trusted, again)) added.push_back(*fault);
    if (const auto fault = unless_repeated(*trusted, *suspect, again)) added.push_back(*fault);
    if (suspect->is_fault()) continue;
    added.push_back({suspect->id, Remark{},
                     witness != nullptr ? fmt::format("the {} level agrees with the {} level",
                                                      witness->level.name(), trusted->level.name())
                                        : "no third result says which of the two levels is wrong"});
  }
  std::copy_if(again.begin(), again.end(), std::back_inserter(added),
               [](const Observation& one) { return one.is_fault() || one.is<Concern>(); });
  for (auto& one : added) {
    if (is_compared_between_levels(one)) one.comes_with = at_any_level(one.id);
  }
  return added;
}

}  // namespace

Observations compare_levels(const Subject& subject, const WorkerFiles& files,
                            const Observations& observations) {
  std::map<std::string, Siblings> by_operator;
  for (const auto& one : observations) {
    if (is_compared_between_levels(one) && !one.checksums.empty()) by_operator[one.worker_id].push_back(&one);
  }
  Observations added;
  std::map<Level, std::vector<Dispute>> by_trusted_level;
  for (auto& [name, siblings] : by_operator) {
    std::sort(siblings.begin(), siblings.end(),
              [](const Observation* a, const Observation* b) { return a->level.value() < b->level.value(); });
    for (const Observation* one : siblings) {
      if (const std::string remark = which_dtype_is_wrong(*one, siblings); !remark.empty())
        added.push_back({one->id, Remark{}, remark});
    }
    for (const auto& dispute : disputes_among(siblings))
      by_trusted_level[dispute.trusted->level.value()].push_back(dispute);
  }
  for (const auto& [level, disputes] : by_trusted_level)
    append(added, settle(level, disputes, subject, files));
  return added;
}

}  // namespace vt
