#include "harness/report/trend.h"

#include "harness/model/wording.h"
#include "harness/os/interrupt.h"

#include <cmath>
#include <queue>
#include <span>

namespace vt {
namespace {

using Values = std::vector<double>;
constexpr double kSmallestStep = 0.05;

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
void segment(const Values& values, std::size_t begin, std::size_t end, double noise,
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
  if (!persists || height < std::max(std::log1p(kSmallestStep), 5 * error)) return;
  segment(values, begin, best, noise, cuts);
  cuts.push_back(best);
  segment(values, best, end, noise, cuts);
}

}  // namespace

std::vector<Trend::Step> find_steps(const Values& seconds) {
  Values values;
  Values jumps;
  for (const double time : seconds) {
    if (!values.empty()) jumps.push_back(std::fabs(std::log(time) - values.back()));
    values.push_back(std::log(time));
  }
  std::vector<std::size_t> cuts{0};
  // For normal noise, the median jump between neighbours is about one standard deviation.
  if (!jumps.empty()) segment(values, 0, values.size(), median(jumps), cuts);
  cuts.push_back(values.size());
  std::vector<Trend::Step> steps;
  for (std::size_t i = 1; i + 1 < cuts.size(); ++i) {
    steps.push_back({cuts[i], std::exp(median_of(values, cuts[i], cuts[i + 1]) -
                                       median_of(values, cuts[i - 1], cuts[i]))});
  }
  return steps;
}

std::vector<Trend> trends_of(const std::vector<Report>& history) {
  std::vector<Trend> trends;
  std::map<std::pair<std::string, std::string>, std::size_t> places;
  for (std::size_t i = 0; i < history.size(); ++i) {
    const std::string host = history[i].host.cpu + ", " + count_of(history[i].host.cores, "core");
    for (const auto& benchmark : history[i].benchmarks) {
      const auto [place, is_new] = places.try_emplace({host, benchmark.id}, trends.size());
      if (is_new) trends.push_back({benchmark.id, host, {}, {}});
      trends[place->second].points.push_back({&history[i], i + 1, &benchmark});
    }
  }
  for (auto& trend : trends) {
    Values seconds;
    for (const auto& point : trend.points) seconds.push_back(point.benchmark->seconds);
    trend.steps = find_steps(seconds);
  }
  return trends;
}

std::string describe_run(const Trend::Point& point) {
  const std::string commit = value_or_empty(point.run->torch.settings, "COMMIT_SHA");
  return "run " + std::to_string(point.number) + ", " +
         replace_all(point.run->started.substr(0, 16), "T", " ") + ", " + point.run->torch.version +
         (commit.size() > 7 ? " (" + commit.substr(0, 7) + ')' : "");
}

Table steps_table(const std::vector<Trend>& trends) {
  Table table{{"kernel", "step", "first seen in", "host"}};
  for (const auto& trend : trends) {
    for (const auto& step : trend.steps) {
      table.push_back({trend.kernel, fixed(step.ratio, 2) + (step.ratio > 1 ? "x, slower" : "x, faster"),
                       describe_run(trend.points[step.first_point]), trend.host});
    }
  }
  return table;
}

}  // namespace vt
