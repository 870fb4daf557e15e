#include "harness/report/plots.h"

#include "harness/model/encoding.h"
#include "harness/model/wording.h"

#include <cmath>

namespace vt {
namespace {

using Attributes = std::vector<std::pair<const char*, double>>;

std::string shape(const std::string& tag, const std::string& style, const Attributes& attributes,
                  const std::string& inside = "") {
  std::string text = '<' + tag + " class=\"" + style + '"';
  for (const auto& [name, value] : attributes)
    text.append(" ").append(name).append("=\"").append(fixed(value, 1)).append("\"");
  return text + '>' + inside + "</" + tag + '>';
}

std::string line(const std::string& style, double x1, double y1, double x2, double y2) {
  return shape("line", style, {{"x1", x1}, {"y1", y1}, {"x2", x2}, {"y2", y2}});
}

std::string label(const std::string& style, double x, double y, const std::string& text) {
  return shape("text", style, {{"x", x}, {"y", y}}, html_escaped(text));
}

std::string small_plot(const std::string& inside) {
  return R"(<svg width="200" height="14" viewBox="0 0 200 14" aria-hidden="true">)" + inside + "</svg>";
}

}  // namespace

std::string html_escaped(const std::string& text) {
  std::string result = replace_all(printable(text), "&", "&amp;");
  for (const auto& [letter, entity] : {std::pair{"<", "&lt;"}, {">", "&gt;"}, {"\"", "&quot;"}})
    result = replace_all(result, letter, entity);
  return result;
}

std::string ratio_plot(const Benchmark& benchmark) {
  const auto x = [](double ratio) { return 100 + 95 * std::log2(std::clamp(ratio, 0.5, 2.0)); };
  const OrOther<Change>& change = benchmark.change;
  const std::string style = change == Change::Slower   ? "fail"
                            : change == Change::Faster ? "pass"
                            : change == Change::Same   ? "plain"
                                                       : "warn";
  return small_plot(line("axis", 100, 0, 100, 14) +
                    line("range " + style, x(benchmark.interval.low), 7, x(benchmark.interval.high), 7) +
                    shape("circle", style, {{"cx", x(benchmark.ratio)}, {"cy", 7}, {"r", 3.5}}));
}

std::string time_plot(const Benchmark& benchmark) {
  return small_plot(
      line("range plain", 0, 7, 200 * std::clamp((std::log10(benchmark.seconds) + 7) / 7, 0.01, 1.0), 7));
}

std::string trend_plot(const Trend& trend) {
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

  std::string band;
  std::string path;
  std::string marks;
  for (std::size_t i = 0; i < trend.points.size(); ++i) {
    const Benchmark& b = *trend.points[i].benchmark;
    const double at = x(static_cast<double>(i));
    const auto point = [&](double seconds) { return fixed(at, 1) + ',' + fixed(y(seconds), 1) + ' '; };
    band = point(b.seconds_interval.low) + band + point(b.seconds_interval.high);
    path += point(b.seconds);
    marks += shape(
        "circle", "plain", {{"cx", at}, {"cy", y(b.seconds)}, {"r", 2.2}},
        "<title>" + html_escaped(describe_run(trend.points[i]) + ": " + time_text(b.seconds)) + "</title>");
  }
  for (const auto& step : trend.steps) {
    const double at = x(static_cast<double>(step.first_point));
    const std::string style = step.ratio > 1 ? "fail" : "pass";
    marks += line("step " + style, at, kTop - 4, at, kBottom) +
             label("middle " + style, std::min(at, kRight - 30), kTop - 8,
                   "run " + std::to_string(trend.points[step.first_point].number) + ": " +
                       fixed(step.ratio, 2) + 'x');
  }
  return R"(<svg viewBox="0 0 360 140" role="img">)" + line("axis", kLeft, kBottom, kRight, kBottom) +
         line("axis", kLeft, kTop, kLeft, kBottom) + label("end", kLeft - 4, kTop + 4, time_text(high)) +
         label("end", kLeft - 4, kBottom, time_text(low)) +
         label("start", kLeft, kBottom + 14, "run " + std::to_string(trend.points.front().number)) +
         label("end", kRight, kBottom + 14, "run " + std::to_string(trend.points.back().number)) +
         R"(<polygon class="band" points=")" + band + R"("/><polyline points=")" + path + "\"/>" + marks +
         "</svg>";
}

}  // namespace vt
