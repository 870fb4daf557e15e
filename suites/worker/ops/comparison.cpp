#include "suites/worker/ops/comparison.h"

#include <algorithm>
#include <cmath>
#include <utility>
#include "harness/protocol/evidence_keys.h"
#include "harness/worker/recorder/findings.h"
#include "harness/worker/reference/compare.h"
#include "suites/worker/ops/saved_results.h"

namespace vt::ops {
namespace {

std::string output_name(const Trial& trial, std::size_t output) {
  if (output >= trial.result_count)
    return "the gradient of input " + std::to_string(output - trial.result_count + 1);
  return trial.result_count == 1 ? "the result" : "result " + std::to_string(output + 1);
}

void widen(Reals& slack, const Output& usual, const Output& nearby, double margin) {
  if (!usual.numbers || !nearby.numbers || usual.numbers->shape != nearby.numbers->shape) return;
  slack.resize(usual.numbers->values.size());
  for (std::size_t i = 0; i < slack.size(); ++i) {
    const double change = std::fabs(nearby.numbers->values[i] - usual.numbers->values[i]);
    if (change > slack[i] / margin) slack[i] = margin * change;
  }
}

// A reproducer computes both sides, so it is right whichever of them is wrong.
void record(const Tensor& actual, const Tensor& expected, std::size_t index, double allowed) {
  recorder::note_disagreement(
      actual, is_integer(actual.dtype()) ? op("to.dtype", expected, actual.dtype()) : expected, index,
      allowed);
}

}  // namespace

Limits Comparison::limits_for(const Trial& trial, std::size_t output) const {
  const Variant& variant = trial.variant;
  const DType stored = trial.outputs[output].numbers.value().dtype;
  const Limits limits = limits_of(stored);
  if (is_integer(stored)) return limits;
  // A GPU may round the partial sums of a 16-bit product.
  if (options_.is_exact && variant.device.empty()) return limits_if_exact(stored);
  return looser(looser(limits, limits_of(variant.dtype)), variant.limits_by_design);
}

// How far each number of the wide result moves when the inputs move by a rounding error of `dtype`.
// Where a formula cancels or jumps, no narrower result can be closer than that.
const Reals& Comparison::slack_for(DType dtype, std::size_t output) {
  constexpr int kDirections = 6;
  constexpr double kMargin = 3;  // a few directions do not find the worst one
  const Outputs& usual = trials_[0].outputs;
  const auto [entry, is_new] = slacks_.try_emplace(dtype, usual.size());
  if (!is_new || is_integer(dtype) || options_.is_exact) return entry->second[output];
  // The reference's own dtype limits how little its inputs can move.
  const auto step =
      static_cast<double>(format_of(dtype).epsilon) * (dtype == trials_[0].variant.dtype ? 4 : 1);
  for (int i = 0; i < kDirections; ++i) {
    const std::vector<Reals> direction = draw_direction(inputs_);
    for (const double sign : {1, -1}) {
      Inputs nearby = moved(inputs_, direction, sign * step);
      for (auto& weights : nearby.result_gradients) {
        for (auto& weight : weights) weight *= 1 + step * static_cast<double>(random_real(-1, 1));
      }
      const Outputs outputs = repeat_(nearby);
      for (std::size_t k = 0; k < std::min(usual.size(), outputs.size()); ++k)
        widen(entry->second[k], usual[k], outputs[k], kMargin);
    }
  }
  return entry->second[output];
}

std::optional<Comparison::Mismatch> Comparison::compare(const Trial& trial, std::size_t output,
                                                        const Reals& expected, const Limits& limits) {
  const Numbers& actual = trial.outputs[output].numbers.value();
  if (gap_between(actual, expected, limits.warn, options_.off_by).count == 0) return std::nullopt;
  const bool is_narrow_result = !is_integer(actual.dtype) && !is_integer(trial.variant.dtype) &&
                                format_of(actual.dtype).epsilon > format_of(trial.variant.dtype).epsilon;
  const Reals& slack = slack_for(is_narrow_result ? actual.dtype : trial.variant.dtype, output);
  const Gap gap = gap_between(actual, expected, limits.warn, options_.off_by, slack);
  if (gap.count == 0) return std::nullopt;
  const double wanted = as_stored(expected[gap.index], actual.dtype);
  const double allowed = limits.fail * (std::fabs(wanted) + scale_of(expected)) + options_.off_by +
                         (slack.empty() ? 0 : slack[gap.index]);
  return Mismatch{output, gap, gap.size > limits.fail, wanted, std::isfinite(allowed) ? allowed : 1, limits};
}

Finding Comparison::wrong_in(const Trial& trial, const std::string& what) const {
  Finding finding{Finding::Kind::Wrong,
                  "in " + trial.variant.name() + ", " + what,
                  {{evidence_keys::kDType, name_of(trial.variant.dtype)},
                   {evidence_keys::kComparedWith, name_of(trials_[0].variant.dtype)},
                   {evidence_keys::kVariant, trial.variant.name()}}};
  if (!options_.engines.empty()) finding.details[evidence_keys::kQuantised];
  finding.suspect = static_cast<std::size_t>(&trial - trials_.data());
  for (std::size_t place = 0; place < finding.suspect; ++place) {
    if (place == 0 || (trials_[place].variant.dtype == trial.variant.dtype && finding.agreeing == 0U))
      finding.agreeing = place;
  }
  return finding;
}

Finding Comparison::describe(const Trial& trial, const Mismatch& mismatch, const std::string& other) const {
  const Numbers& actual = trial.outputs[mismatch.output].numbers.value();
  const std::size_t index = mismatch.gap.index;
  const std::string place = is_complex(actual.dtype)
                                ? std::to_string(index / 2) + (index % 2 == 0 ? "].real" : "].imag")
                                : std::to_string(index) + ']';
  const Gap& gap = mismatch.gap;
  const int digits = gap.size < 1e-5 ? 12 : 7;
  Finding finding = wrong_in(
      trial,
      output_name(trial, mismatch.output) + " differs from " + other + " in " + std::to_string(gap.count) +
          " of " + std::to_string(actual.values.size()) + " numbers" +
          (mismatch.is_failure ? ""
                               : ", by " + to_text(100 * gap.size, 2) + "%; rounding explains up to " +
                                     to_text(100 * mismatch.limits.warn, 2) + "%, and a failure starts at " +
                                     to_text(100 * mismatch.limits.fail, 2) + '%') +
          "\n[" + place + " is " + to_text(actual.values[index], digits) + ", against " +
          to_text(mismatch.expected, digits));
  if (!mismatch.is_failure) finding.kind = Finding::Kind::Marginal;
  finding.is_in_gradient = mismatch.output >= trial.result_count;
  finding.details[evidence_keys::kOutput] = std::to_string(mismatch.output);
  finding.details[evidence_keys::kExtent] =
      as_evidence({gap.size, static_cast<double>(gap.count) / static_cast<double>(actual.values.size()),
                   gap.expected.low, gap.expected.high, gap.actual.low, gap.actual.high});
  return finding;
}

void Comparison::add_third_opinion(const Trial& trial, const Mismatch& mismatch, Finding& finding) const {
  const Trial& wide = trials_[0];
  // A device's dtypes share their kernel, so they are no independent votes.
  if (!trial.variant.device.empty()) return;
  const auto number_of = [&](const Trial& other) -> double {
    const bool has_it = mismatch.output < other.outputs.size() && other.outputs[mismatch.output].numbers &&
                        mismatch.gap.index < other.outputs[mismatch.output].numbers->values.size();
    return has_it ? other.outputs[mismatch.output].numbers.value().values[mismatch.gap.index] : NAN;
  };
  const auto conclude = [&](const Trial& third, const Trial& right, const Trial& wrong) {
    finding.message += '\n' + third.variant.name() + " agrees with " + right.variant.name() + ", so " +
                       wrong.variant.name() + " is probably wrong";
    if (&wrong == &wide) finding.agreeing = std::exchange(finding.suspect, 0);
  };
  // The 16-bit types compute in float32, so only a wide or a sibling's vote is independent of it.
  for (const auto& third : trials_) {
    const bool is_wide = third.variant.dtype == wide.variant.dtype;
    if (&third == &wide || &third == &trial || is_wide == (trial.variant.dtype == wide.variant.dtype))
      continue;
    const double to_wide = std::fabs(number_of(third) - number_of(wide));
    const double to_trial = std::fabs(number_of(third) - number_of(trial));
    if (to_trial < to_wide / 4) return conclude(third, trial, wide);
    if (!is_wide && to_wide < to_trial / 4) return conclude(third, wide, trial);
  }
  for (const auto& third : trials_) {
    if (&third == &wide || third.variant.dtype == wide.variant.dtype) continue;
    if (std::fabs(number_of(third) - number_of(wide)) < mismatch.allowed / 4 && &third != &trial)
      return conclude(third, wide, trial);
  }
  if (trial.variant.dtype != wide.variant.dtype) finding.details[evidence_keys::kUndecided];
}

std::optional<Finding> Comparison::compare_forms(const Trial& trial) const {
  const Trial& wide = trials_[0];
  // All dtypes share the code that works out a shape.
  if (const auto& first = wide.outputs.at(0).numbers;
      &trial == &wide && options_.gives && first && first->shape != *options_.gives)
    return wrong_in(wide, output_name(wide, 0) + " has the shape " + to_text(first->shape) +
                              ", but the case has gives=" + to_text(*options_.gives));
  if (trial.result_count != wide.result_count)
    return wrong_in(trial, "it has another number of results than in " + wide.variant.name());
  for (std::size_t i = 0; i < std::min(trial.outputs.size(), wide.outputs.size()); ++i) {
    const auto& actual = trial.outputs[i].numbers;
    const auto& expected = wide.outputs[i].numbers;
    if (!actual || !expected) continue;
    const Ints shape = shape_in(trial.variant.layout, expected->shape);
    if (actual->shape == shape && is_complex(actual->dtype) == is_complex(expected->dtype)) continue;
    if (recorder::is_on()) recorder::note_wrong_form(trial.outputs[i].tensor, actual->dtype, shape);
    return wrong_in(trial, output_name(trial, i) + " is " + name_of(actual->dtype) + to_text(actual->shape) +
                               ", against " + name_of(expected->dtype) + to_text(shape));
  }
  return std::nullopt;
}

Findings Comparison::among_variants() {
  const Trial& wide = trials_[0];
  Findings findings;
  for (const auto& trial : trials_) {
    if (auto finding = compare_forms(trial)) findings.push_back(std::move(*finding));
  }
  if (!findings.empty()) return findings;
  for (auto trial = trials_.begin() + 1; trial != trials_.end(); ++trial) {
    for (std::size_t i = 0; i < std::min(trial->outputs.size(), wide.outputs.size()); ++i) {
      const auto& expected = wide.outputs[i].numbers;
      if (!expected || !trial->outputs[i].numbers) continue;
      const auto mismatch =
          compare(*trial, i, expected->values, looser(limits_for(*trial, i), limits_for(wide, i)));
      if (!mismatch) continue;
      add_third_opinion(*trial, *mismatch,
                        findings.emplace_back(describe(*trial, *mismatch,
                                                       trial->variant.device.empty()
                                                           ? wide.variant.name() + "'s"
                                                           : "the CPU's " + wide.variant.name())));
      if (!mismatch->is_failure || !recorder::is_on()) continue;
      record(trial->outputs[i].tensor, wide.outputs[i].tensor, mismatch->gap.index, mismatch->allowed);
      return findings;
    }
  }
  return findings;
}

Findings Comparison::with_other_side(const Outputs& other) {
  const Trial& wide = trials_[0];
  const std::string name = "what follows the case's ==";
  Findings findings;
  for (std::size_t i = 0; i < other.size(); ++i) {
    const Reals& expected = other[i].numbers.value().values;
    if (expected.size() != wide.outputs.at(i).numbers.value().values.size())
      return {wrong_in(wide, output_name(wide, i) + " has another size than " + name)};
    // That is another formula, and some have constants of single precision.
    const auto mismatch = compare(wide, i, expected, looser(limits_for(wide, i), limits_of(DType::Float32)));
    if (!mismatch) continue;
    findings.emplace_back(describe(wide, *mismatch, name)).is_against_other_side = true;
    if (!mismatch->is_failure || !recorder::is_on()) continue;
    record(wide.outputs[i].tensor, other[i].tensor, mismatch->gap.index, mismatch->allowed);
    break;
  }
  return findings;
}

Findings Comparison::with_saved(const std::vector<Reals>& saved) {
  const Trial& wide = trials_[0];
  const std::string origin = trusted_name() + "'s";
  const std::string other_build = about_other_build();
  Findings findings;
  for (std::size_t i = 0; i < std::min(saved.size(), wide.outputs.size()); ++i) {
    const auto& actual = wide.outputs[i].numbers;
    if (!actual || saved[i].empty()) continue;
    if (actual->values.size() != saved[i].size()) {
      findings.push_back(wrong_in(wide, output_name(wide, i) + " has another size than " + origin));
      continue;
    }
    // Another build may use another formula.
    const bool is_loose = !other_build.empty() && !is_integer(actual->dtype);
    const auto mismatch =
        compare(wide, i, saved[i],
                is_loose ? looser(limits_for(wide, i), limits_of(DType::Float32)) : limits_for(wide, i));
    if (!mismatch) continue;
    findings.push_back(describe(wide, *mismatch, origin));
    if (!mismatch->is_failure || !recorder::is_on()) continue;
    const std::size_t parts = is_complex(actual->dtype) ? 2 : 1;
    const std::size_t first = mismatch->gap.index / parts * parts;
    const auto element = [&](const Reals& values) {
      return Number(values[first], parts == 2 ? values[first + 1] : 0);
    };
    recorder::note_wrong_element(wide.outputs[i].tensor,
                                 {.position = static_cast<std::int64_t>(first / parts),
                                  .expected = element(saved[i]),
                                  .actual = element(actual->values),
                                  .allowed_error = mismatch->allowed});
    break;
  }
  for (auto& finding : findings) finding.message += other_build.empty() ? "" : '\n' + other_build;
  return findings;
}

}  // namespace vt::ops
