#include "suites/worker/ops/slope.h"

#include <cmath>
#include "harness/protocol/evidence_keys.h"
#include "harness/worker/recorder/findings.h"
#include "harness/worker/reference/compare.h"

namespace vt::ops {
namespace {

// Inputs have few digits, so some lie exactly on a kink, such as a tie or a threshold. This moves them off
// it.
constexpr double kJitter = 0x1p-10;
// A one-sided difference then errs by 1e-7 from curvature, and by 1e-9 of the results from rounding.
constexpr double kStep = 0x1p-23;
constexpr double kSlopeLimit = 1e-3;
constexpr double kCancellation = 1e-7;

struct Slopes {
  double by_gradient = 0;
  double by_difference = 0;
  double typical_term = 0;  // the root of the sum of the squares of the first's terms
  double total = 0;         // the sum of the magnitudes of the weighted results
  Outputs before{};
  Outputs after{};
  Outputs gradients{};
  std::vector<Reals> weights{};
  std::vector<Reals> direction{};
};

// `slopes` comes with the results and gradients at `start`.
Slopes measure(Slopes slopes, const Program& program, const Inputs& start, DType dtype,
               const std::function<void()>& prepare) {
  slopes.weights = start.result_gradients;
  slopes.direction = draw_direction(start);
  for (std::size_t argument = 0; argument < slopes.direction.size(); ++argument) {
    Reals& change = slopes.direction[argument];
    if (!program.inputs[argument].has_gradient) change.assign(change.size(), 0);
    const auto& gradient = slopes.gradients.at(argument).numbers;
    for (std::size_t i = 0; gradient && i < change.size(); ++i) {
      const double term = gradient->values.at(i) * change[i];
      slopes.by_gradient += term;
      slopes.typical_term += term * term;
    }
  }
  slopes.typical_term = std::sqrt(slopes.typical_term);
  Inputs end = moved(start, slopes.direction, kStep);
  prepare();
  slopes.after = Run(program, end, {dtype}, /*with_gradients=*/false).forward();
  for (std::size_t result = 0; result < slopes.weights.size(); ++result) {
    const auto& before = slopes.before.at(result).numbers;
    const auto& after = slopes.after.at(result).numbers;
    for (std::size_t i = 0; before && after && i < slopes.weights[result].size(); ++i) {
      const double weight = slopes.weights[result][i];
      slopes.by_difference += weight * (after->values.at(i) - before->values[i]) / kStep;
      slopes.total += std::fabs(weight * before->values[i]);
    }
  }
  return slopes;
}

// The same two sums, made of operator calls so that a reproducer has them.
void record(const Slopes& slopes, double allowed) {
  const auto add_product = [](Tensor& sum, const Tensor& tensor, const Reals& factors) {
    const Tensor other = make_tensor(tensor.shape(), factors, tensor.dtype(), Layout::Contiguous, "");
    sum = op("add.Tensor", sum, op("real", op("sum", op("mul.Tensor", tensor, op("conj", other)))));
  };
  Tensor by_gradient = make_tensor({}, {0}, DType::Float64, Layout::Contiguous, "");
  Tensor difference = by_gradient;
  for (std::size_t i = 0; i < slopes.gradients.size(); ++i) {
    if (slopes.gradients[i].numbers)
      add_product(by_gradient, slopes.gradients[i].tensor, slopes.direction[i]);
  }
  for (std::size_t i = 0; i < slopes.weights.size(); ++i) {
    if (!slopes.weights[i].empty())
      add_product(difference, op("sub.Tensor", slopes.after[i].tensor, slopes.before[i].tensor),
                  slopes.weights[i]);
  }
  recorder::note_disagreement(by_gradient, op("div.Scalar", difference, kStep), 0, allowed);
}

}  // namespace

std::optional<Finding> check_slope(const Program& program, const Inputs& inputs, const Trial& wide,
                                   const std::function<void()>& prepare) {
  const DType dtype = wide.variant.dtype;
  const auto gradients = wide.outputs.begin() + static_cast<std::ptrdiff_t>(wide.result_count);
  const auto at_inputs = [&] {
    return measure(
        {.before = {wide.outputs.begin(), gradients}, .gradients = {gradients, wide.outputs.end()}}, program,
        inputs, dtype, prepare);
  };
  const auto nearby = [&] {
    Inputs start = moved(inputs, draw_direction(inputs), kJitter);
    prepare();
    Run run(program, start, {dtype}, /*with_gradients=*/true);
    return measure({.before = run.forward(), .gradients = run.backward()}, program, start, dtype, prepare);
  };
  // The first try is cheap. A later step may cross a kink by chance, but not three times.
  constexpr int kTries = 4;
  for (int attempt = 1;; ++attempt) {
    const Slopes slopes = attempt == 1 ? at_inputs() : nearby();
    const double allowed = kSlopeLimit * slopes.typical_term + kCancellation * slopes.total;
    if (std::fabs(slopes.by_gradient - slopes.by_difference) <= allowed) return std::nullopt;
    if (attempt < kTries) continue;
    if (recorder::is_on()) record(slopes, allowed);
    return Finding{.kind = Finding::Kind::Wrong,
                   .message = "in " + name_of(dtype) + ", the gradient gives a slope of " +
                              to_text(slopes.by_gradient, 6) +
                              " along a random direction, and a finite difference gives " +
                              to_text(slopes.by_difference, 6),
                   .details = {{evidence_keys::kDType, name_of(dtype)}},
                   .is_in_gradient = true};
  }
}

}  // namespace vt::ops
