#include "harness/report/plots.h"

#include "harness/model/wording.h"

#include <cmath>

namespace vt {
namespace {

using Attributes = std::vector<std::pair<const char*, double>>;

Node add_shape(Node svg, const char* tag, const std::string& style, const Attributes& attributes,
               const std::string& text = "") {
  const Node shape = add_element(svg, tag, text, style);
  for (const auto& [name, value] : attributes) set_attribute(shape, name, fixed(value, 1));
  return shape;
}

void add_line(Node svg, const std::string& style, double x1, double y1, double x2, double y2) {
  add_shape(svg, "line", style, {{"x1", x1}, {"y1", y1}, {"x2", x2}, {"y2", y2}});
}

void add_label(Node svg, const std::string& style, double x, double y, const std::string& text) {
  add_shape(svg, "text", style, {{"x", x}, {"y", y}}, text);
}

Node add_small_plot(Node parent) {
  const Node svg = add_shape(parent, "svg", "", {{"width", 200}, {"height", 14}});
  set_attribute(svg, "viewBox", "0 0 200 14");
  set_attribute(svg, "aria-hidden", "true");
  return svg;
}

}  // namespace

void add_ratio_plot(Node parent, const Benchmark& benchmark) {
  const auto x = [](double ratio) { return 100 + 95 * std::log2(std::clamp(ratio, 0.5, 2.0)); };
  const OrOther<Change>& change = benchmark.change;
  const std::string style = change == Change::Slower   ? "fail"
                            : change == Change::Faster ? "pass"
                            : change == Change::Same   ? "plain"
                                                       : "warn";
  const Node svg = add_small_plot(parent);
  add_line(svg, "axis", 100, 0, 100, 14);
  add_line(svg, "range " + style, x(benchmark.interval.low), 7, x(benchmark.interval.high), 7);
  add_shape(svg, "circle", style, {{"cx", x(benchmark.ratio)}, {"cy", 7}, {"r", 3.5}});
}

void add_time_plot(Node parent, const Benchmark& benchmark) {
  add_line(add_small_plot(parent), "range plain", 0, 7,
           200 * std::clamp((std::log10(benchmark.seconds) + 7) / 7, 0.01, 1.0), 7);
}

void add_trend_plot(Node parent, const Trend& trend) {
  constexpr double kLeft = 56;
  constexpr double kRight = 350;
  constexpr double kTop = 20;
  constexpr double kBottom = 120;
  double low = INFINITY;
  double high = 0;
  for (const auto& point : trend.points) {
    // One wide interval must not flatten the trend.
    const Benchmark& b = *point.benchmark;
    low = std::min({low, std::max(b.seconds_interval.low, b.seconds / 1.3), b.seconds / 1.05});
    high = std::max({high, std::min(b.seconds_interval.high, b.seconds * 1.3), b.seconds * 1.05});
  }
  const auto x = [&](double index) {
    return kLeft + (kRight - kLeft) * (index + 0.5) / static_cast<double>(trend.points.size());
  };
  const auto y = [&](double seconds) {
    return kBottom - (kBottom - kTop) * std::log(std::clamp(seconds, low, high) / low) / std::log(high / low);
  };

  const Node svg = add_element(parent, "svg");
  set_attribute(svg, "viewBox", "0 0 360 140");
  set_attribute(svg, "role", "img");
  add_line(svg, "axis", kLeft, kBottom, kRight, kBottom);
  add_line(svg, "axis", kLeft, kTop, kLeft, kBottom);
  add_label(svg, "end", kLeft - 4, kTop + 4, time_text(high));
  add_label(svg, "end", kLeft - 4, kBottom, time_text(low));
  add_label(svg, "start", kLeft, kBottom + 14, "run " + std::to_string(trend.points.front().number));
  add_label(svg, "end", kRight, kBottom + 14, "run " + std::to_string(trend.points.back().number));
  const Node band = add_element(svg, "polygon", "", "band");
  const Node curve = add_element(svg, "polyline");

  Strings lows;
  Strings highs;
  Strings middles;
  for (std::size_t i = 0; i < trend.points.size(); ++i) {
    const Benchmark& b = *trend.points[i].benchmark;
    const double at = x(static_cast<double>(i));
    const auto point = [&](double seconds) { return fixed(at, 1) + ',' + fixed(y(seconds), 1); };
    lows.push_back(point(b.seconds_interval.low));
    highs.push_back(point(b.seconds_interval.high));
    middles.push_back(point(b.seconds));
    add_element(add_shape(svg, "circle", "plain", {{"cx", at}, {"cy", y(b.seconds)}, {"r", 2.2}}), "title",
                describe_run(trend.points[i]) + ": " + time_text(b.seconds));
  }
  highs.insert(highs.end(), lows.rbegin(), lows.rend());
  set_attribute(band, "points", join(highs, " "));
  set_attribute(curve, "points", join(middles, " "));
  for (const auto& step : trend.steps) {
    const double at = x(static_cast<double>(step.first_point));
    const std::string style = step.ratio > 1 ? "fail" : "pass";
    add_line(svg, "step " + style, at, kTop - 4, at, kBottom);
    add_label(svg, "middle " + style, std::min(at, kRight - 30), kTop - 8,
              fmt::format("run {}: {}x", trend.points[step.first_point].number, fixed(step.ratio, 2)));
  }
}

}  // namespace vt
