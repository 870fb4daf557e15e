#include "suites/bench/gate.h"

namespace vt {
namespace {

using Comparisons = std::map<std::string, Comparison>;

Comparisons run_series(const Gate& gate, const Strings& kernels, int first_rounds, int most_rounds) {
  std::map<std::string, Samples> samples;
  Comparisons found;
  Strings open = kernels;
  for (int round = 1; round <= most_rounds && !open.empty(); ++round) {
    const auto measured = gate.measure(open);
    std::erase_if(open, [&](const std::string& id) {
      if (!measured.contains(id)) {
        found.erase(id);
        return true;
      }
      samples[id].push_back(measured.at(id));
      if (round < first_rounds) return false;
      const Estimate ratio = gate.ratio(id, samples[id], kernels.size());
      found[id] = {ratio, classify(ratio, gate.threshold)};
      return found[id].change != Change::Inconclusive;
    });
  }
  return found;
}

}  // namespace

Comparisons Gate::compare(const Strings& kernels) const {
  Comparisons found = run_series(*this, kernels, kFirstRounds, kMostRounds);
  Strings suspects;
  for (const auto& [id, comparison] : found) {
    if (comparison.change == Change::Slower) suspects.push_back(id);
  }
  // The second series is reported, since the first was selected for being high and so is biased.
  const Comparisons again = run_series(*this, suspects, kFirstConfirmations, kMostConfirmations);
  for (const auto& id : suspects) {
    if (again.contains(id)) found[id] = again.at(id);
    if (!again.contains(id) || found[id].change != Change::Slower) found[id].change = Change::Inconclusive;
  }
  return found;
}

}  // namespace vt
