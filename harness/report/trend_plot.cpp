#include <cmath>
#include <span>

#include "harness/model/wording.h"
#include "harness/report/benchmarks.h"
#include "harness/report/history.h"
#include "harness/report/plots.h"
#include "harness/report/svg.h"

namespace vt {
namespace {

class TrendPlot {
 public:
  TrendPlot(Node parent, const Trend& trend) : trend_(trend), svg_(add_element(parent, "svg")) {
    set_attribute(svg_, "viewBox", "0 0 360 140");
    for (const auto& point : trend.points) {
      // One wide interval must not flatten the trend.
      low_ = std::min({low_, std::max(point.interval.low, point.value / 1.3), point.value / 1.05});
      high_ = std::max({high_, std::min(point.interval.high, point.value * 1.3), point.value * 1.05});
    }
  }

  void add_axes() const {
    add_line(svg_, "axis", kLeft, kBottom, kRight, kBottom);
    add_line(svg_, "axis", kLeft, kTop, kLeft, kBottom);
    if (trend_.quantity == Quantity::PairedRatio && low_ < 1 && high_ > 1)
      add_line(svg_, "axis", kLeft, y(1), kRight, y(1));
    add_label(svg_, "end", kLeft - 4, kTop + 4, text(high_));
    add_label(svg_, "end", kLeft - 4, kBottom, text(low_));
    const auto label = [](const Trend::Point& point) { return label_of(*point.run); };
    // On two lines, since a nightly's version is long.
    add_label(svg_, "start", kLeft, kBottom + 12, label(trend_.points.front()));
    if (trend_.points.size() > 1) add_label(svg_, "end", kRight, kBottom + 24, label(trend_.points.back()));
  }

  // Where the runs are many, a column of them is drawn as the one with the middle value.
  void add_points() const {
    const Node band = add_element(svg_, "polygon", "", "band");
    const Node curve = add_element(svg_, "polyline");
    Strings lows;
    Strings highs;
    Strings middles;
    const std::size_t columns = std::min(trend_.points.size(), kMostColumns);
    for (std::size_t column = 0; column < columns; ++column) {
      const std::size_t begin = column * trend_.points.size() / columns;
      const std::size_t end = (column + 1) * trend_.points.size() / columns;
      const double at = x(static_cast<double>(begin + end - 1) / 2);
      const Trend::Point point = add_column(std::span(trend_.points).subspan(begin, end - begin), at);
      const auto place = [&](double value) { return fixed(at, 1) + ',' + fixed(y(value), 1); };
      lows.push_back(place(point.interval.low));
      highs.push_back(place(point.interval.high));
      middles.push_back(place(point.value));
    }
    highs.insert(highs.end(), lows.rbegin(), lows.rend());
    set_attribute(band, "points", join(highs, " "));
    set_attribute(curve, "points", join(middles, " "));
  }

  void add_steps() const {
    constexpr double kLabelWidth = 34;
    double last_label = -kLabelWidth;
    for (const auto& [first, ratio] : trend_.steps) {
      const Trend::Point& point = trend_.points[first];
      const double at = x(static_cast<double>(first) - 0.5);
      const std::string style = ratio > 1 ? "fail" : "pass";
      const Node link = add_element(svg_, "a");
      set_attribute(link, "href", '#' + anchor_of(point.number));
      add_element(link, "title", fixed(ratio, 2) + "x from " + describe_run(*point.run, point.number));
      add_line(link, "step " + style, at, kTop - 4, at, kBottom);
      if (at - last_label < kLabelWidth) continue;
      add_label(link, "middle " + style, std::min(at, kRight - 8), kTop - 8, fixed(ratio, 2) + 'x');
      last_label = at;
    }
  }

 private:
  static constexpr double kLeft = 50;
  static constexpr double kRight = 350;
  static constexpr double kTop = 20;
  static constexpr double kBottom = 112;
  static constexpr std::size_t kMostColumns = 100;

  [[nodiscard]] Trend::Point add_column(std::span<const Trend::Point> runs, double at) const {
    std::vector<Trend::Point> points(runs.begin(), runs.end());
    const auto middle = points.begin() + std::ssize(points) / 2;
    std::nth_element(points.begin(), middle, points.end(),
                     [](const auto& a, const auto& b) { return a.value < b.value; });
    const auto add_mark = [&](const Trend::Point& point, const char* style, double radius,
                              const char* remark) {
      add_element(add_shape(svg_, "circle", style, {{"cx", at}, {"cy", y(point.value)}, {"r", radius}}),
                  "title", describe_run(*point.run, point.number) + ": " + text(point.value) + remark);
    };
    add_mark(*middle, "plain", trend_.points.size() > kMostColumns / 2 ? 1.2 : 2.2, "");
    const auto failed = std::find_if(runs.begin(), runs.end(),
                                     [](const auto& point) { return point.run->verdict == Verdict::Failed; });
    if (failed != runs.end()) add_mark(*failed, "ring fail", 4, ", failed");
    return *middle;
  }

  [[nodiscard]] double x(double index) const {
    return kLeft + (kRight - kLeft) * (index + 0.5) / static_cast<double>(trend_.points.size());
  }

  [[nodiscard]] double y(double value) const {
    return kBottom -
           (kBottom - kTop) * std::log(std::clamp(value, low_, high_) / low_) / std::log(high_ / low_);
  }

  [[nodiscard]] std::string text(double value) const {
    return trend_.quantity == Quantity::Time           ? time_text(value)
           : trend_.quantity == Quantity::Instructions ? instructions_text(value)
                                                       : fixed(value, 3);
  }

  const Trend& trend_;
  Node svg_;
  double low_ = INFINITY;
  double high_ = 0;
};

}  // namespace

void add_trend_plot(Node parent, const Trend& trend) {
  const TrendPlot plot(parent, trend);
  plot.add_axes();
  plot.add_points();
  plot.add_steps();
}

}  // namespace vt
