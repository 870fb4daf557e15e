#include "suites/worker/ops/exchange.h"

#include <algorithm>
#include <cmath>
#include "harness/protocol/evidence_keys.h"
#include "harness/worker/runner/source_version.h"

namespace vt::ops {
namespace {

// Equal in every worker, and held by a double.
double number_for(const std::string& key) {
  std::uint64_t hash = 0;
  for (const unsigned char letter : key) hash = (hash + letter) * 0x9e3779b97f4a7c15U;
  return static_cast<double>(hash >> 11U);
}

}  // namespace

Exchange::Exchange(std::string check_id, bool is_on_cpu)
    : check_id_(std::move(check_id)), trusted_(is_on_cpu ? trusted_results(check_id_) : SavedResults()) {}

Findings Exchange::add(const std::string& title, const cases::Options& options, const Family& family,
                       const std::vector<Trial>& trials, Comparison& comparison) {
  // MKL has random streams of its own, and those differ between CPUs.
  if (options.is_seeded && !options.has_same_draws) return {};
  const bool is_before_change = !options.changed.empty() && is_before(options.changed);
  const auto key_of = [&](const Trial& trial) {
    return title + (options.is_without_gradients ? " forward " : " ") + name_of(family.back()) +
           (is_before_change ? " as it was" : "") + (options.is_users() ? " in " + trial.variant.name() : "");
  };
  const Trial& wide = trials[0];
  keep(key_of(wide), wide);
  add_checksum(key_of(wide), options, wide, comparison);
  const auto is_narrowest = [&](const Trial& trial) { return trial.variant.dtype == family.back(); };
  if (const auto narrowest = std::find_if(trials.begin(), trials.end(), is_narrowest);
      options.is_users() && narrowest != trials.end()) {
    keep(key_of(*narrowest), *narrowest);
    measure_drift(key_of(*narrowest), *narrowest);
  }
  const auto saved = trusted_.find(key_of(wide));
  // PyTorch does not promise the same draws of two builds, and has changed them (pytorch/pytorch#175988).
  const bool may_differ = options.is_seeded && !about_other_build().empty();
  return saved == trusted_.end() || may_differ ? Findings() : comparison.with_saved(saved->second);
}

bool Exchange::has_trusted_results_of(const std::string& title) const {
  const auto next = trusted_.lower_bound(title + ' ');
  return next != trusted_.end() && next->first.starts_with(title + ' ');
}

void Exchange::keep(const std::string& key, const Trial& trial) {
  if (!is_saving_ || saved_.contains(key)) return;
  for (const auto& output : trial.outputs)
    saved_[key].push_back(output.numbers ? output.numbers->values : Reals());
}

void Exchange::add_checksum(const std::string& key, const cases::Options& options, const Trial& wide,
                            const Comparison& comparison) {
  double checksum = 0;
  double rounding = 0;
  for (std::size_t i = 0; i < wide.outputs.size(); ++i) {
    const auto& numbers = wide.outputs[i].numbers;
    if (!numbers) continue;
    checksum += checksum_of(numbers->values);
    const double by_design = options.off_by > 0 ? options.off_by / scale_of(numbers->values) : 0;
    rounding += (comparison.limits_for(wide, i).warn + by_design) *
                std::sqrt(static_cast<double>(numbers->values.size()));
  }
  checksums_.insert(checksums_.end(), {number_for(key), checksum, rounding});
}

void Exchange::measure_drift(const std::string& key, const Trial& trial) {
  const auto saved = trusted_.find(key);
  if (saved == trusted_.end() || about_other_build().empty()) return;
  for (std::size_t i = 0; i < std::min(saved->second.size(), trial.outputs.size()); ++i) {
    const auto& numbers = trial.outputs[i].numbers;
    if (numbers && numbers->values.size() == saved->second[i].size())
      drift_ = std::max(drift_.value_or(0), gap_between(*numbers, saved->second[i], 0, 0).size);
  }
}

void Exchange::add_evidence(Details& details) const {
  details[evidence_keys::kChecksums] = as_evidence(checksums_);
  if (drift_) details[evidence_keys::kDrift] = as_evidence({*drift_});
}

}  // namespace vt::ops
