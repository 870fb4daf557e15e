#pragma once

#include "harness/cases/options.h"
#include "suites/worker/ops/limits.h"
#include "suites/worker/ops/run.h"

namespace vt::ops {

// What one variant of a case gave: its results, and then the gradients of its inputs.
struct Trial {
  Variant variant;
  Outputs outputs;
  std::size_t result_count = 0;
};

// Compares trials of one case on one set of inputs with the first, which is in the widest dtype.
class Comparison {
 public:
  // `repeat` runs the first trial again on other inputs.
  Comparison(const std::vector<Trial>& trials, const Inputs& inputs, const cases::Options& options,
             std::function<Outputs(Inputs&)> repeat)
      : trials_(trials), inputs_(inputs), options_(options), repeat_(std::move(repeat)) {}

  // Each gives a finding for every trial and output that differs, so that a known defect hides no other
  // fault.
  Findings among_variants();
  // The first trial against what the other side of the case's == gave.
  Findings with_other_side(const Outputs& other);
  // The first trial against another worker's, of this build or another.
  Findings with_saved(const std::vector<Reals>& saved);

  [[nodiscard]] Limits limits_for(const Trial& trial, std::size_t output) const;

 private:
  struct Mismatch {
    std::size_t output;
    Gap gap;
    bool is_failure;
    double expected;
    double allowed;  // the error at the gap's index that would not have failed
    Limits limits;
  };

  std::optional<Mismatch> compare(const Trial& trial, std::size_t output, const Reals& expected,
                                  const Limits& limits);
  const Reals& slack_for(DType dtype, std::size_t output);
  [[nodiscard]] std::optional<Finding> compare_forms(const Trial& trial) const;
  [[nodiscard]] Finding wrong_in(const Trial& trial, const std::string& what) const;
  [[nodiscard]] Finding describe(const Trial& trial, const Mismatch& mismatch,
                                 const std::string& other) const;
  void add_third_opinion(const Trial& trial, const Mismatch& mismatch, Finding& finding) const;

  const std::vector<Trial>& trials_;
  const Inputs& inputs_;
  const cases::Options& options_;
  std::function<Outputs(Inputs&)> repeat_;
  std::map<DType, std::vector<Reals>> slacks_;
};

}  // namespace vt::ops
