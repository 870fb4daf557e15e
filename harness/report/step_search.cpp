#include "harness/report/step_search.h"

#include <cmath>
#include <queue>
#include <span>

#include "harness/model/report.h"
#include "harness/os/interrupt.h"

namespace vt {
namespace {

using Values = std::vector<double>;

double median_of(const Values& values, std::size_t begin, std::size_t end) {
  return median({values.begin() + static_cast<std::ptrdiff_t>(begin),
                 values.begin() + static_cast<std::ptrdiff_t>(end)});
}

// For each n, how far the first n values lie from their median, in all. That is the sum of their upper half
// less that of their lower, and two heaps keep the halves.
template <typename Iterator>
Values misfits_of_beginnings(Iterator begin, Iterator end) {
  std::priority_queue<double> lower;  // it has the middle value, where there is one
  std::priority_queue<double, Values, std::greater<>> upper;
  double difference = 0;
  Values misfits{0};
  for (; begin != end; ++begin) {
    lower.push(*begin);
    upper.push(lower.top());
    difference += 2 * lower.top() - *begin;
    lower.pop();
    if (upper.size() > lower.size()) {
      lower.push(upper.top());
      difference -= 2 * upper.top();
      upper.pop();
    }
    misfits.push_back(difference + (lower.size() > upper.size() ? lower.top() : 0));
  }
  return misfits;
}

// Binary segmentation on medians. A level needs two runs, so that one noisy run is no step.
void segment(const Values& values, std::size_t begin, std::size_t end, double noise, double smallest,
             std::vector<std::size_t>& cuts) {
  throw_if_interrupted();
  const auto part = std::span(values).subspan(begin, end - begin);
  const Values from_left = misfits_of_beginnings(part.begin(), part.end());
  const Values from_right = misfits_of_beginnings(part.rbegin(), part.rend());
  std::size_t best = 0;
  double least = INFINITY;
  for (std::size_t cut = begin + 2; cut + 2 <= end; ++cut) {
    const double total = from_left[cut - begin] + from_right[end - cut];
    if (total < least) best = cut;
    least = std::min(least, total);
  }
  if (best == 0) return;
  const double before = median_of(values, begin, best);
  const double after = median_of(values, best, end);
  const double height = std::fabs(after - before);
  const bool persists =
      std::fabs(values[best] - before) > height / 2 && std::fabs(values[best + 1] - before) > height / 2 &&
      std::fabs(values[best - 1] - after) > height / 2 && std::fabs(values[best - 2] - after) > height / 2;
  const double error =
      noise * std::sqrt(1.0 / static_cast<double>(best - begin) + 1.0 / static_cast<double>(end - best));
  if (!persists || height < std::max(std::log1p(smallest), 5 * error)) return;
  segment(values, begin, best, noise, smallest, cuts);
  cuts.push_back(best);
  segment(values, best, end, noise, smallest, cuts);
}

}  // namespace

std::vector<StepAt> find_steps(const Values& series, double smallest) {
  Values values;
  Values jumps;
  for (const double value : series) {
    if (!values.empty()) jumps.push_back(std::fabs(std::log(value) - values.back()));
    values.push_back(std::log(value));
  }
  std::vector<std::size_t> cuts{0};
  // For normal noise, the median jump between neighbours is about one standard deviation.
  if (!jumps.empty()) segment(values, 0, values.size(), median(jumps), smallest, cuts);
  cuts.push_back(values.size());
  std::vector<StepAt> steps;
  for (std::size_t i = 1; i + 1 < cuts.size(); ++i) {
    steps.push_back({cuts[i], std::exp(median_of(values, cuts[i], cuts[i + 1]) -
                                       median_of(values, cuts[i - 1], cuts[i]))});
  }
  return steps;
}

std::vector<StepAt> find_jumps(const Values& series, double smallest) {
  std::vector<StepAt> steps;
  for (std::size_t i = 1; i < series.size(); ++i) {
    const double ratio = series[i] / series[i - 1];
    if (std::max(ratio, 1 / ratio) >= 1 + smallest) steps.push_back({i, ratio});
  }
  return steps;
}

}  // namespace vt
