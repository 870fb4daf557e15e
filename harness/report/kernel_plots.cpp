#include <cmath>

#include "harness/model/wording.h"
#include "harness/report/benchmarks.h"
#include "harness/report/plots.h"
#include "harness/report/svg.h"

namespace vt {
namespace {

class Scale {
 public:
  // The first tick and the last are its ends.
  explicit Scale(std::vector<std::pair<double, std::string>> ticks) : ticks_(std::move(ticks)) {}

  [[nodiscard]] double x(double value) const {
    const double low = std::log(ticks_.front().first);
    const double high = std::log(ticks_.back().first);
    return kMargin + (kWidth - 2 * kMargin) * std::clamp((std::log(value) - low) / (high - low), 0.0, 1.0);
  }

  void add_heading(Node row) const {
    const Node svg = add_canvas(add_element(row, "th"));
    for (const auto& [value, label] : ticks_) add_label(svg, "middle", x(value), kHeight - 3, label);
  }

  [[nodiscard]] Node add_grid(Node row) const {
    const Node svg = add_canvas(add_element(row, "td"));
    set_attribute(svg, "aria-hidden", "true");
    for (const auto& [value, label] : ticks_)
      add_line(svg, label == "1" ? "" : "axis", x(value), 0, x(value), kHeight);
    return svg;
  }

  static constexpr double kHeight = 14;

 private:
  static constexpr double kWidth = 240;
  static constexpr double kMargin = 18;  // for half of a label

  static Node add_canvas(Node cell) {
    return add_shape(cell, "svg", "", {{"width", kWidth}, {"height", kHeight}});
  }

  std::vector<std::pair<double, std::string>> ticks_;
};

Scale scale_of_ratios(double widest) {
  std::vector<std::pair<double, std::string>> ticks;
  for (const double power : {-1.0, -0.5, 0.0, 0.5, 1.0}) {
    const double ratio = std::pow(widest, power);
    ticks.emplace_back(ratio, ratio < 1 ? fmt::format("{:.2g}", ratio) : fmt::format("{:.3g}", ratio));
  }
  return Scale(ticks);
}

}  // namespace

void add_kernel_plots(Node table, const std::vector<Benchmark>& benchmarks) {
  const bool compared =
      std::any_of(benchmarks.begin(), benchmarks.end(), [](const Benchmark& one) { return one.ratio > 0; });
  const Scale scale = compared ? scale_of_ratios(widest_ratio(benchmarks))
                               : Scale({{1e-6, "1 us"}, {1e-4, "0.1 ms"}, {1e-2, "10 ms"}, {1, "1 s"}});
  Node row = table.first_child();
  scale.add_heading(row);
  constexpr double kMiddle = Scale::kHeight / 2;
  for (const auto& one : benchmarks) {
    row = row.next_sibling();
    const Node svg = scale.add_grid(row);
    if (compared && one.ratio <= 0) continue;
    const std::string style = one.change == Change::Slower         ? "fail"
                              : one.change == Change::Faster       ? "pass"
                              : one.change == Change::Inconclusive ? "warn"
                                                                   : "plain";
    const Interval& interval = compared ? one.interval : one.seconds_interval;
    add_line(svg, "range " + style, scale.x(interval.low), kMiddle, scale.x(interval.high), kMiddle);
    add_shape(svg, "circle", style,
              {{"cx", scale.x(compared ? one.ratio : one.seconds)}, {"cy", kMiddle}, {"r", 3.5}});
  }
}

void add_workload_plot(Node parent, const std::vector<Benchmark>& largest_first) {
  constexpr std::size_t kMostBars = 12;
  constexpr double kRow = 18;
  constexpr double kNames = 260;
  constexpr double kLongestBar = 150;
  constexpr double kZero = kNames + 50 + kLongestBar;
  const std::size_t count = std::min(largest_first.size(), kMostBars);
  const double height = kRow * static_cast<double>(count);
  const Node svg = add_shape(add_element(parent, "div", "", "wide"), "svg", "workload",
                             {{"width", kZero + kLongestBar + 50}, {"height", height}});
  set_attribute(svg, "role", "img");
  set_attribute(svg, "aria-label", describe_causes(largest_first));
  // Changes under a percent stay short, even where none is larger.
  const double largest = std::max(std::fabs(largest_first.at(0).adds_to_workload.value_or(0)), 0.01);
  for (std::size_t i = 0; i < count; ++i) {
    const double added = largest_first[i].adds_to_workload.value_or(0);
    const double length = kLongestBar * std::fabs(added) / largest;
    const double top = kRow * static_cast<double>(i);
    add_label(svg, "end", kNames, top + 12, operator_of(largest_first[i]));
    add_shape(
        svg, "rect", added < 0 ? "pass" : "fail",
        {{"x", added < 0 ? kZero - length : kZero}, {"y", top + 3}, {"width", length}, {"height", kRow - 6}});
    add_label(svg, added < 0 ? "end" : "", added < 0 ? kZero - length - 4 : kZero + length + 4, top + 12,
              fmt::format("{:+.1f}%", 100 * added));
  }
  add_line(svg, "", kZero, 0, kZero, height);
}

}  // namespace vt
