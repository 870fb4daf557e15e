#pragma once

// The two ways to compare a build with a baseline.

#include "harness/model/traits.h"
#include "suites/bench/bench.h"
#include "suites/bench/session.h"

namespace vt {

// Among a saved baseline's traits: the digest of the cases that it timed.
inline const std::string kCasesTrait = "cases";

struct Compared {
  BaselineUsed baseline;
  Strings its_kernels{};
  std::vector<Difference> differences{};
  std::map<std::string, Comparison> kernels{};
  std::map<std::string, Observation> its_failures{};
  Baseline saved{};  // where it is one
  Observations notes{};
};

// Throws Unverified if that build cannot be run.
Compared compare_with_build(Session& session, const Strings& kernels, const Subject& subject,
                            const BenchRequest& request);
// This also counts the candidate's instructions.
Compared compare_with_saved(Session& session, const Strings& kernels, const Host& host,
                            const BenchOptions& options);

inline Strings shared_by(Strings ours, const Strings& theirs) {
  std::erase_if(ours, [&](const std::string& id) { return !is_one_of(id, theirs); });
  return ours;
}

}  // namespace vt
