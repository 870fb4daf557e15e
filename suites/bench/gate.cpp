#include "suites/bench/gate.h"

#include <cmath>

namespace vt {
namespace {

// The chance that each end of an interval is wrong. A series is looked at after every round, which about
// triples it. To fail, a kernel must be a suspect and then guilty: 1 run in 200 at most, with 50 kernels.
constexpr double kRiskToSuspect = 0.025;
constexpr double kRiskToClear = 0.005;
constexpr double kRiskToConvict = 0.001;

// A round's start costs up to a second, but only a new process gives a new sample.
constexpr double kSecondsPerRound = 2;
constexpr double kLeastSeconds = 0.03;
constexpr double kMostSeconds = 0.25;

class Series {
 public:
  explicit Series(double threshold) : threshold_(threshold) {}

  void add(double sample) {
    samples_.push_back(sample);
    if (samples_.size() < Gate::kFewestRounds) return;
    const Location location = locate(samples_);
    const auto judged = [&](double risk) {
      const Estimate ratio = estimate(location, risk);
      return Comparison{ratio, classify(ratio, threshold_)};
    };
    if (!is_suspect_ && judged(kRiskToSuspect).change == Change::Slower) {
      // These samples were chosen for being high, and so prove nothing.
      result_ = {judged(kRiskToClear).ratio, Change::Inconclusive};
      is_suspect_ = true;
      samples_.clear();
      return;
    }
    result_ = judged(is_suspect_ ? kRiskToConvict : kRiskToClear);
  }

  [[nodiscard]] bool is_open(double seconds_spent) const {
    if (samples_.size() < Gate::kFewestRounds) return true;
    return result_.change == Change::Inconclusive && samples_.size() < Gate::kMostRounds && !is_hopeless() &&
           seconds_spent < (is_suspect_ ? Gate::kSecondsToConfirm : Gate::kSecondsToSearch);
  }

  // Its share of a round.
  [[nodiscard]] double weight() const {
    const bool leans_slower = result_.ratio.value > 1 + threshold_ / 2;
    return is_suspect_ ? 4 : leans_slower ? 2 : 1;
  }

  [[nodiscard]] const Comparison& result() const { return result_; }

 private:
  // Even the most rounds would leave the interval too wide for any answer.
  [[nodiscard]] bool is_hopeless() const {
    if (samples_.size() < 2 * Gate::kFewestRounds) return false;
    const double final_error =
        std::sqrt(locate(samples_).variance * static_cast<double>(samples_.size()) / Gate::kMostRounds);
    return 2 * final_error > std::log(std::max(1 + threshold_, result_.ratio.value));
  }

  double threshold_;
  Samples samples_;
  bool is_suspect_ = false;
  Comparison result_;
};

}  // namespace

std::map<std::string, Comparison> Gate::compare(const Strings& kernels) const {
  std::map<std::string, Series> all;
  for (const auto& id : kernels) all.try_emplace(id, threshold);
  while (true) {
    PerKernel seconds;
    double total = 0;
    for (const auto& [id, series] : all) {
      if (series.is_open(seconds_spent())) total += seconds[id] = series.weight();
    }
    if (seconds.empty()) break;
    for (auto& [id, share] : seconds)
      share = std::clamp(kSecondsPerRound * share / total, kLeastSeconds, kMostSeconds);
    const PerKernel measured = measure(seconds);
    for (const auto& [id, share] : seconds) {
      if (measured.contains(id)) {
        all.at(id).add(measured.at(id));
      } else {
        all.erase(id);
      }
    }
  }
  std::map<std::string, Comparison> found;
  for (const auto& [id, series] : all) found[id] = series.result();
  return found;
}

}  // namespace vt
