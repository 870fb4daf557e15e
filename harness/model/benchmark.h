#pragma once

// What the `bench` suite measured.

#include "harness/model/facts.h"

namespace vt {

struct Interval {
  double low = 0;
  double high = 0;
};

enum class Change { None, Slower, Faster, Same, Inconclusive, Other };
const Strings& names_of(Change);

enum class Measure { None, Time, Instructions, Other };
const Strings& names_of(Measure);

struct Benchmark {
  std::string id;
  int threads = 1;
  double seconds = 0;  // for one call
  Interval seconds_interval{};
  double flops = 0;  // of one call, where that applies
  double bytes = 0;
  // With a baseline: the candidate over the baseline, in the measure that `ratio_of` names.
  double ratio = 0;
  Interval interval{};
  OrOther<Change> change{};
  OrOther<Measure> ratio_of{};
  std::uint64_t instructions = 0;  // of one call, or 0 if they were not counted
  double baseline_seconds = 0;
  std::uint64_t baseline_instructions = 0;
  // Of an operator of the user's cases: what its change adds to the time of them all, as a fraction.
  std::optional<double> adds_to_workload{};
};

// The sum of the user's cases, weighted by their calls.
inline const std::string kWorkload = "custom/workload";

// The slower kernels, then the doubtful ones, then the rest, and within each the highest ratio.
std::vector<Benchmark> worst_first(std::vector<Benchmark> benchmarks);

enum class Counter { None, Hardware, Valgrind, Other };
const Strings& names_of(Counter);

// How instructions were counted, and what the counted process ran. Valgrind shows it a CPU of its own.
struct Counting {
  OrOther<Counter> counter;
  std::string cpu{};
  std::set<std::string> isa{};
  OrOther<Level> dispatch{};
  std::string blas_kernels{};
};

enum class BaselineKind { None, Libtorch, Saved, Other };
const Strings& names_of(BaselineKind);

struct BaselineUsed {
  OrOther<BaselineKind> kind;
  std::string path{};
  std::string version{};          // of its libtorch
  std::string saved{};            // when, in ISO 8601
  double threshold = 0;           // percent
  bool times_are_advice = false;  // they were taken on another kind of machine
};

}  // namespace vt
