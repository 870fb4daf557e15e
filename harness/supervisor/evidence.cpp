#include "harness/supervisor/evidence.h"

#include <bit>

#include "harness/model/suite.h"
#include "harness/protocol/evidence_keys.h"

namespace vt {
namespace {

namespace keys = evidence_keys;

std::vector<double> doubles_in(const StringMap& evidence, const char* key) {
  std::vector<double> numbers;
  for (const auto& word : split(value_or_empty(evidence, key), " "))
    numbers.push_back(std::bit_cast<double>(std::strtoull(word.c_str(), nullptr, 10)));
  return numbers;
}

Wrong wrong_from(const StringMap& evidence) {
  const auto text = [&](const char* key) { return value_or_empty(evidence, key); };
  Wrong wrong{.operator_name = text(keys::kOperator),
              .all_near_nan = evidence.contains(keys::kAllNearNan),
              .all_small = evidence.contains(keys::kAllSmall),
              .dtype = text(keys::kDType),
              .compared_with = text(keys::kComparedWith),
              .is_undecided = evidence.contains(keys::kUndecided),
              .variant = text(keys::kVariant),
              .is_quantised = evidence.contains(keys::kQuantised),
              .output = static_cast<int>(std::strtol(text(keys::kOutput).c_str(), nullptr, 10))};
  const auto values = doubles_in(evidence, keys::kWrongValues);
  for (std::size_t i = 0; i + 2 < values.size(); i += 3)
    wrong.values.push_back({values[i], values[i + 1], values[i + 2]});
  if (const auto extent = doubles_in(evidence, keys::kExtent); extent.size() == 6) {
    wrong.gap = extent[0];
    wrong.share = extent[1];
    wrong.expected = {extent[2], extent[3]};
    wrong.actual = {extent[4], extent[5]};
  }
  return wrong;
}

std::optional<Outcome> outcome_from(const std::string& id, const std::string& status,
                                    const StringMap& evidence) {
  const std::string threw = value_or_empty(evidence, keys::kThrew);
  const auto exception = [&](Threw::Kind kind) {
    return Threw{kind, value_or_empty(evidence, keys::kErrorText), value_or_empty(evidence, keys::kDType)};
  };
  if (status == "pass") return Right{split(value_or_empty(evidence, keys::kNotReached), " ")};
  if (status == "fail" && evidence.contains(keys::kChangedFloatState)) return kUnmet;
  if (status == "fail") return threw.empty() ? Outcome(wrong_from(evidence)) : exception(Threw::Kind::Error);
  if (status == "warn")
    return threw == keys::kChangedInterface ? exception(Threw::Kind::ChangedInterface) : kConcern;
  if (status == "blocked")
    return NotRun{NotRun::Why::Prevented, evidence.contains(keys::kBeyondBridge) ? kFittingBridge : ""};
  if (status != "skip") return std::nullopt;
  if (evidence.contains(keys::kDeviceUnusable)) return NotRun{NotRun::Why::Absent, suite_of(id).name()};
  return threw == keys::kNotOffered ? exception(Threw::Kind::NotOffered) : kSkipped;
}

}  // namespace

std::optional<Observation> observation_from(const std::string& id, const std::string& status,
                                            const std::string& message, const StringMap& evidence) {
  const auto outcome = outcome_from(id, status, evidence);
  if (!outcome) return std::nullopt;
  Observation observation{id, *outcome, message};
  if (evidence.contains(keys::kInexactReference)) observation.obstacle = Obstacle::InexactReference;
  if (evidence.contains(keys::kDeviceBusy)) observation.obstacle = Obstacle::Device;
  if (const auto drift = doubles_in(evidence, keys::kDrift); !drift.empty()) observation.drift = drift[0];
  const auto sums = doubles_in(evidence, keys::kChecksums);
  for (std::size_t i = 0; i + 2 < sums.size(); i += 3)
    observation.checksums.push_back({sums[i], sums[i + 1], sums[i + 2]});
  return observation;
}

}  // namespace vt
