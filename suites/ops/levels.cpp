#include "suites/ops/levels.h"

#include <cmath>
#include "harness/model/wording.h"
#include "harness/os/log.h"
#include "harness/protocol/channel.h"
#include "suites/ops/operators.h"

namespace vt {
namespace {

// One operator's results, the lowest level first.
using Siblings = std::vector<Result*>;

struct Dispute {
  Result* suspect;
  const Result* trusted;
  const Result* witness;  // a third level that agrees with the trusted one, or null
};

bool has_failed(const Result* result) { return result->status == Status::Fail; }

bool agree(const Result& first, const Result& second) {
  const Checksum& a = first.evidence.checksum.value();
  const Checksum& b = second.evidence.checksum.value();
  return std::fabs(a.value - b.value) <= std::max(a.rounding, b.rounding);
}

// The checksum is of the wide dtype alone.
void name_the_wrong_dtype(Result& failure, const Siblings& siblings) {
  const Strings& suspects = failure.evidence.suspects;
  if (!has_failed(&failure)) return;
  const auto sound = std::find_if_not(siblings.begin(), siblings.end(), has_failed);
  if (sound == siblings.end()) {
    if (suspects.size() == 2)
      failure.message += fmt::format("\nno third result says whether {} or {} is wrong; --reference can",
                                     suspects[0], suspects[1]);
  } else if (!agree(failure, **sound)) {
    failure.message += fmt::format(
        "\nthe {} level passes with another result in the widest dtype, so that one is wrong here",
        (*sound)->level.name());
  } else if (suspects.size() == 2) {
    failure.message += fmt::format("\nthe {} level agrees with {}, so {} is wrong", (*sound)->level.name(),
                                   suspects[1], suspects[0]);
  }
}

// Two levels outvote a third. Otherwise the lowest is trusted, since its code is the plainest.
std::vector<Dispute> disputes_among(const Siblings& siblings) {
  const auto witness_for = [&](const Result* result) -> const Result* {
    const auto found = std::find_if(siblings.begin(), siblings.end(), [&](const Result* other) {
      return other != result && agree(*other, *result);
    });
    return found == siblings.end() ? nullptr : *found;
  };
  const auto backed = std::find_if(siblings.begin(), siblings.end(), witness_for);
  const Result* trusted = backed == siblings.end() ? siblings[0] : *backed;
  std::vector<Dispute> disputes;
  for (Result* result : siblings) {
    if (result != trusted && !agree(*result, *trusted))
      disputes.push_back({result, trusted, witness_for(trusted)});
  }
  return disputes;
}

void settle(Level trusted_level, const std::vector<Dispute>& disputes, const Subject& subject,
            const WorkerFiles& files) {
  Strings trusted_ids;
  Strings suspect_ids;
  for (const auto& dispute : disputes) {
    trusted_ids.push_back(dispute.trusted->id);
    suspect_ids.push_back(dispute.suspect->id);
  }
  log_debug("comparing in full with the " + name_of(trusted_level) + " level: " + first_few(suspect_ids));
  const fs::path folder = create_unique_folder(subject.cache.scratch());
  run_operators(subject, files, trusted_ids, {{channel::kSaveResultsVariable, folder}});
  const StringMap comparing{{channel::kTrustedResultsVariable, folder},
                            {channel::kTrustedNameVariable, "the " + name_of(trusted_level) + " level"}};
  const Results again = run_operators(subject, files, suspect_ids, comparing);
  for (const auto& [suspect, trusted, witness] : disputes) {
    const auto found = std::find_if(again.begin(), again.end(),
                                    [id = suspect->id](const Result& result) { return result.id == id; });
    if (found == again.end() || found->status == Status::Pass) continue;
    *suspect = *found;
    suspect->worker_environment = comparing;
    suspect->evidence.needs_other_level = true;
    suspect->message += witness != nullptr
                            ? fmt::format("\nthe {} level agrees with the {} level", witness->level.name(),
                                          trusted->level.name())
                            : "\nno third result says which of the two levels is wrong; --reference can";
  }
}

}  // namespace

void compare_levels(const Subject& subject, const WorkerFiles& files, Results& results) {
  std::map<std::string, Siblings> by_operator;
  for (auto& result : results) {
    if (suite_of(result.id) == Suite::Ops && result.evidence.checksum)
      by_operator[result.worker_id].push_back(&result);
  }
  std::map<Level, std::vector<Dispute>> by_trusted_level;
  for (auto& [name, siblings] : by_operator) {
    std::sort(siblings.begin(), siblings.end(),
              [](const Result* a, const Result* b) { return a->level.value() < b->level.value(); });
    if (std::any_of(siblings.begin(), siblings.end(), has_failed)) {
      for (Result* result : siblings) name_the_wrong_dtype(*result, siblings);
      continue;
    }
    for (const auto& dispute : disputes_among(siblings))
      by_trusted_level[dispute.trusted->level.value()].push_back(dispute);
  }
  for (const auto& [level, disputes] : by_trusted_level) settle(level, disputes, subject, files);
}

}  // namespace vt
