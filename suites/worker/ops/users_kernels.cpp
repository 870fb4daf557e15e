// Times the user's cases. An operator is one kernel, whose time is that of all its calls in the program.

#include <algorithm>
#include <chrono>
#include <cmath>
#include "harness/worker/reference/array.h"
#include "harness/worker/runner/kernel.h"
#include "suites/worker/ops/run.h"
#include "suites/worker/ops/users_cases.h"

namespace vt::ops {
namespace {

struct Weighted {
  Program program;
  DType dtype;
  double calls = 0;
  [[nodiscard]] double work() const { return calls * (1 + number_count(program)); }
};

// The inputs of all timed cases are in memory at once. So where there are many, evenly spaced picks along
// their work stand for the rest.
std::vector<Weighted> thinned(std::vector<Weighted> all) {
  constexpr std::size_t kMostTimed = 32;
  if (all.size() <= kMostTimed) return all;
  double stretch = 0;
  for (const auto& one : all) stretch += one.work() / kMostTimed;
  std::vector<Weighted> picked;
  double done = stretch / 2;
  for (auto& one : all) {
    const double picks = std::floor((done + one.work()) / stretch) - std::floor(done / stretch);
    done += one.work();
    one.calls *= picks * stretch / one.work();
    if (picks > 0) picked.push_back(std::move(one));
  }
  return picked;
}

class TimedCall {
 public:
  explicit TimedCall(const Weighted& one) : calls_(one.calls) {
    Inputs inputs = draw_inputs(one.program.inputs, {one.dtype}, Ranges::Real);
    bound_ = Run(one.program, inputs, {one.dtype}, /*with_gradients=*/false).subject();
    for (const auto& tensor : bound_.written)
      resets_.push_back(prepare_call("copy_", {tensor, op("clone", tensor)}));
  }

  [[nodiscard]] double seconds_of_all_calls() const {
    // Else numbers that change in place would shrink until they are subnormal, and slow.
    for (const auto& reset : resets_) reset();
    const auto start = std::chrono::steady_clock::now();
    bound_.run();
    return calls_ * std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
  }

 private:
  double calls_;
  BoundCall bound_;
  std::vector<Step> resets_;
};

TimedStep prepare_operator(const Operator& entry) {
  load_users_libraries();
  seed_inputs(0, entry.id);
  std::vector<Weighted> all;
  for (const auto& one : entry.cases) {
    const Family family = families_of(one.row.dtypes).at(0);
    // Of several dtypes, the one that models use most.
    const bool has_float32 = std::find(family.begin(), family.end(), DType::Float32) != family.end();
    if (one.row.options.runs_on("cpu"))
      all.push_back({parse_program(one.program), has_float32 ? DType::Float32 : family.back(),
                     static_cast<double>(one.row.options.calls)});
  }
  all = thinned(std::move(all));
  return [calls = std::vector<TimedCall>(all.begin(), all.end())] {
    double seconds = 0;
    for (const auto& call : calls) seconds += call.seconds_of_all_calls();
    return seconds;
  };
}

VT_CHECK_TABLE {
  for (const auto& entry : users_operators()) {
    const auto runs_on_cpu = [](const Case& one) { return one.row.options.runs_on("cpu"); };
    if (std::any_of(entry.cases.begin(), entry.cases.end(), runs_on_cpu))
      add_self_timed_kernel({.id = entry.id, .needs = needs_of(entry)},
                            [&entry] { return prepare_operator(entry); });
  }
}

}  // namespace
}  // namespace vt::ops
