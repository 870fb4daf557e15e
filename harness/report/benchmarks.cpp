#include "harness/report/benchmarks.h"

#include <cmath>
#include <functional>

#include "harness/model/wording.h"

namespace vt {
namespace {

std::string three_digits(double value) { return fixed(value, value < 10 ? 2 : value < 100 ? 1 : 0); }

Strings benchmark_row(const Benchmark& one) {
  const double amount = one.flops > 0 ? one.flops : one.bytes;
  Strings row{one.id, time_text(one.seconds), one.baseline_seconds > 0 ? time_text(one.baseline_seconds) : "",
              amount > 0 ? fixed(amount / one.seconds / 1e9, 1) + (one.flops > 0 ? " GFLOP/s" : " GB/s") : "",
              one.instructions > 0 ? instructions_text(static_cast<double>(one.instructions)) : ""};
  if (one.ratio > 0) {
    row.insert(row.end(), {fixed(one.ratio, 3),
                           one.ratio_of == Measure::Instructions
                               ? "counted"
                               : fixed(one.interval.low, 2) + '-' + fixed(one.interval.high, 2),
                           one.change.name()});
  }
  return row;
}

std::string describe_counting(const Counting& counting) {
  return (counting.counter == Counter::Hardware   ? "the hardware counter"
          : counting.counter == Counter::Valgrind ? "Valgrind"
                                                  : counting.counter.name()) +
         (counting.dispatch.is_set() ? ", at the " + counting.dispatch.name() + " level" : "") +
         (counting.blas_kernels.empty() ? "" : ", with the BLAS kernels " + counting.blas_kernels);
}

bool is_trusted(const Benchmark& one, const Report& report) {
  return one.ratio > 0 &&
         (one.ratio_of == Measure::Instructions || !report.baseline || !report.baseline->times_are_advice);
}

// Some kernels, and the slowdown in percent that is ruled out in them all.
struct Limit {
  std::size_t kernels = 0;
  double percent = 0;

  // Rounded up, so that it claims no more than was shown.
  [[nodiscard]] std::string text() const {
    return (percent < 10 ? fixed(std::max(std::ceil(10 * percent), 1.0) / 10, 1)
                         : fixed(std::ceil(percent), 0)) +
           '%';
  }
};

Limit bound_of(const Report& report, const std::function<bool(const Benchmark&)>& belongs) {
  Limit bound;
  for (const auto& one : report.benchmarks) {
    if (is_trusted(one, report) && belongs(one))
      bound = {bound.kernels + 1, std::max(bound.percent, 100 * (one.interval.high - 1))};
  }
  return bound;
}

bool is_cleared(const Benchmark& one) { return one.change.is_one_of({Change::Same, Change::Faster}); }

}  // namespace

std::string time_text(double seconds) {
  for (const char* unit : {" s", " ms", " us"}) {
    if (seconds >= 1) return three_digits(seconds) + unit;
    seconds *= 1000;
  }
  return fixed(seconds, 0) + " ns";
}

std::string instructions_text(double count) {
  for (const auto& [size, unit] : {std::pair{1e9, " G"}, {1e6, " M"}, {1e3, " k"}}) {
    if (count >= size) return three_digits(count / size) + unit;
  }
  return fixed(count, 0);
}

Table benchmarks_table(const std::vector<Benchmark>& benchmarks) {
  Table table{{"kernel", "time", "baseline", "rate", "instructions", "ratio", "interval", "change"}};
  for (const auto& one : benchmarks) table.emplace_back(benchmark_row(one)).resize(table[0].size());
  for (std::size_t column = table[0].size(); column-- > 0;) {
    if (std::any_of(table.begin() + 1, table.end(), [&](const Strings& row) { return !row[column].empty(); }))
      continue;
    for (auto& row : table) row.erase(row.begin() + static_cast<std::ptrdiff_t>(column));
  }
  return table;
}

Strings describe_method(const Report& report) {
  Strings lines;
  if (const auto& baseline = report.baseline) {
    const std::string build = trim("libtorch " + baseline->version);
    lines.push_back(baseline->kind == BaselineKind::Saved
                        ? "Baseline: " + baseline->path + ", saved " +
                              trim(baseline->saved + " from " + build)
                        : "Baseline: " + build + " in " + baseline->path + ", timed side by side");
  }
  if (const auto& counting = report.counting) {
    const bool hides_level = counting->counter == Counter::Valgrind && report.torch.runtime &&
                             report.torch.runtime->dispatch != counting->dispatch;
    lines.push_back(
        "Instructions were counted by " + describe_counting(*counting) + '.' +
        (hides_level ? " It cannot run the " + report.torch.runtime->dispatch.name() + " code that was timed."
                     : "") +
        " Counts miss cache and threading effects, and fewer instructions can be slower.");
  }
  for (const auto& one : report.benchmarks) {
    if (one.id != kWorkload) continue;
    const std::string change = one.ratio > 0
                                   ? fmt::format(", or {} times as long as in the baseline; {}",
                                                 fixed(one.ratio, 3), describe_causes(report.benchmarks))
                                   : "";
    lines.push_back("Your cases, each as often as it was called, take " + time_text(one.seconds) + change +
                    '.');
  }
  return lines;
}

std::vector<Benchmark> largest_changes_first(std::vector<Benchmark> benchmarks) {
  std::erase_if(benchmarks, [](const Benchmark& one) { return !one.adds_to_workload; });
  std::stable_sort(benchmarks.begin(), benchmarks.end(), [](const Benchmark& a, const Benchmark& b) {
    return std::fabs(a.adds_to_workload.value_or(0)) > std::fabs(b.adds_to_workload.value_or(0));
  });
  return benchmarks;
}

std::string operator_of(const Benchmark& one) {
  return replace_all(one.id.substr(one.id.find('/') + 1), "/threads", "");
}

std::string describe_causes(const std::vector<Benchmark>& benchmarks) {
  constexpr double kMostOfIt = 0.8;
  constexpr std::size_t kMostNamed = 5;
  const std::vector<Benchmark> operators = largest_changes_first(benchmarks);
  double total = 0;
  for (const auto& one : operators) total += std::fabs(one.adds_to_workload.value_or(0));
  Strings parts;
  double named = 0;
  for (const auto& one : operators) {
    if (named > kMostOfIt * total || parts.size() == kMostNamed) break;
    const double added = one.adds_to_workload.value_or(0);
    parts.push_back(operator_of(one) + (added < 0 ? " saves " : " adds ") + fixed(100 * std::fabs(added), 1) +
                    '%');
    named += std::fabs(added);
  }
  return join(parts, ", ");
}

bool decided_nothing(const Report& report) {
  const auto is_decided = [](const Benchmark& one) { return one.change != Change::Inconclusive; };
  return report.baseline && !report.benchmarks.empty() && bound_of(report, is_decided).kernels == 0;
}

std::optional<double> slowdown_ruled_out(const Report& report) {
  const Limit cleared = bound_of(report, is_cleared);
  return cleared.kernels > 0 ? std::optional(cleared.percent) : std::nullopt;
}

std::string describe_sensitivity(const Report& report) {
  if (!report.baseline || report.benchmarks.empty()) return "";
  const auto cleared_by = [&](Measure measure) {
    return bound_of(report, [&](const Benchmark& one) { return is_cleared(one) && one.ratio_of == measure; });
  };
  const Limit counted = cleared_by(Measure::Instructions);
  const Limit timed = cleared_by(Measure::Time);
  const Limit doubtful =
      bound_of(report, [](const Benchmark& one) { return one.change == Change::Inconclusive; });
  Strings parts;
  if (counted.kernels > 0)
    parts.push_back(counted.text() + " more instructions in " + count_of(counted.kernels, "kernel"));
  if (timed.kernels > 0)
    parts.push_back("a slowdown of " + timed.text() + " in " + count_of(timed.kernels, "kernel"));
  if (parts.empty() && doubtful.kernels == 0 && !decided_nothing(report))
    return "every kernel judged is slower";
  std::string ruled_out =
      parts.empty() ? "it rules out no slowdown" : "it rules out " + join(parts, ", and ");
  if (doubtful.kernels > 0) {
    const std::string kernels = count_of(doubtful.kernels, "inconclusive kernel");
    ruled_out += parts.empty() ? " below " + doubtful.text() + " in " + kernels
                               : ", but " + kernels + " could be up to " + doubtful.text() + " slower";
  }
  if (!decided_nothing(report)) return ruled_out;
  return "nothing was decided about speed: " + ruled_out + ". " +
         (report.baseline->kind == BaselineKind::Saved
              ? "Compare with the old build itself, by --baseline LIBTORCH"
              : "Run --baseline LIBTORCH again on a quieter machine, or raise --threshold");
}

std::string describe_outcome(const Report& report) {
  const std::string sensitivity = describe_sensitivity(report);
  if (sensitivity.empty()) return describe_counts(report);
  return decided_nothing(report) ? sensitivity + ". " + describe_counts(report)
                                 : describe_counts(report) + "; " + sensitivity;
}

double widest_ratio(const std::vector<Benchmark>& benchmarks) {
  double widest = 1.1;
  for (const auto& one : benchmarks) {
    if (one.ratio > 0) widest = std::max({widest, one.ratio, 1 / one.ratio});
  }
  return widest;
}

}  // namespace vt
