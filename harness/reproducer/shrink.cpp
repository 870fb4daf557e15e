#include "harness/reproducer/shrink.h"

#include <cmath>
#include <set>
#include "harness/reproducer/programs.h"

namespace vt {
namespace {

using Action = Step::Action;
using Steps = std::vector<Step>;

constexpr std::size_t kMostNumbers = 1000000;
constexpr const char* kNotAResult =
    "the check judges something other than an operator's result, such as threads, statistics or the "
    "floating-point state";

bool is_setting(const Step& step) {
  return step.action == Action::Seed || step.action == Action::Threads || step.action == Action::Engine;
}

bool shares_any(const Strings& tensors, const std::set<std::string>& others) {
  return std::any_of(tensors.begin(), tensors.end(),
                     [&](const auto& tensor) { return others.contains(tensor); });
}

std::vector<std::string*> tensors_of_finding(Recording& recording) {
  if (auto* values = std::get_if<WrongValues>(&recording.finding)) return {&values->tensor};
  if (auto* pair = std::get_if<Disagreement>(&recording.finding)) return {&pair->tensor, &pair->other};
  if (auto* form = std::get_if<WrongForm>(&recording.finding)) return {&form->tensor};
  std::vector<std::string*> tensors;
  if (auto* product = std::get_if<WrongProduct>(&recording.finding)) {
    for (auto* side : {&product->left, &product->right}) {
      for (auto& factor : *side) tensors.push_back(&factor.tensor);
    }
  }
  return tensors;
}

// Any of these may be a view of one of `tensors`, or have it in its autograd graph.
std::set<std::string> relatives_of(const Strings& tensors, const Steps& steps) {
  std::set<std::string> relatives(tensors.begin(), tensors.end());
  for (std::size_t before = 0; before != relatives.size();) {
    before = relatives.size();
    for (const auto& step : steps) {
      if (!shares_any(step.used, relatives) && !shares_any(step.made, relatives)) continue;
      relatives.insert(step.used.begin(), step.used.end());
      relatives.insert(step.made.begin(), step.made.end());
    }
  }
  return relatives;
}

Steps steps_leading_to(const Steps& steps, const Strings& tensors) {
  const std::set<std::string> relatives = relatives_of(tensors, steps);
  std::set<std::string> needed(tensors.begin(), tensors.end());
  Steps kept;
  for (const auto& step : Steps(steps.rbegin(), steps.rend())) {
    const bool matters = is_setting(step) || shares_any(step.made, needed) ||
                         (step.writes && shares_any(step.used, relatives));
    if (!matters || !step.is_done) continue;
    needed.insert(step.used.begin(), step.used.end());
    kept.push_back(step);
  }
  return {kept.rbegin(), kept.rend()};
}

// The last step crashed, hung or threw.
Steps steps_up_to_last(Steps steps) {
  const Step last = steps.back();
  steps.pop_back();
  // An opaque step that has not ended surrounds the call after it.
  if (!steps.empty() && steps.back().action == Action::Opaque && !steps.back().is_done) return {steps.back()};
  steps = steps_leading_to(steps, last.used);
  steps.push_back(last);
  return steps;
}

// A setting is idle if no operator runs before it is set again.
void drop_idle_settings(Steps& steps) {
  std::set<Action> idle{Action::Seed, Action::Threads, Action::Engine};
  for (std::size_t i = steps.size(); i-- > 0;) {
    if (!is_setting(steps[i])) {
      if (steps[i].action != Action::Input) idle.clear();
    } else if (!idle.insert(steps[i].action).second) {
      steps.erase(steps.begin() + static_cast<std::ptrdiff_t>(i));
    }
  }
}

void renumber(Recording& recording) {
  StringMap numbers;
  const auto replace = [&](std::string& tensor) {
    tensor = numbers.try_emplace(tensor, std::to_string(numbers.size())).first->second;
  };
  for (auto& step : recording.steps) {
    std::for_each(step.used.begin(), step.used.end(), replace);
    std::for_each(step.made.begin(), step.made.end(), replace);
    for (auto& argument : step.arguments) {
      if (argument.kind == ArgumentKind::Tensor || argument.kind == ArgumentKind::Tensors)
        std::for_each(argument.values.begin(), argument.values.end(), replace);
    }
  }
  for (std::string* tensor : tensors_of_finding(recording)) replace(*tensor);
}

// Repeats the 64 elements around the first wrong one. It keeps its place and its neighbours, and the
// input its length, so the same lane of the same loop computes it. No vector has more lanes.
void repeat_neighbours(WrongValues& values, Steps& steps) {
  constexpr std::size_t kWindow = 64;
  const std::size_t result_parts = is_complex_dtype(values.dtype) ? 2 : 1;
  const std::size_t block = values.bounds.at(0).index / result_parts / kWindow;
  std::erase_if(values.bounds,
                [&](const Bound& bound) { return bound.index / result_parts / kWindow != block; });
  for (auto& step : steps) {
    Input& input = step.input;
    const std::size_t period = is_complex_dtype(input.dtype) ? 2 * kWindow : kWindow;
    if (input.shape.size() != 1 || !input.is_contiguous() || input.count <= period) continue;
    const std::size_t start = std::min(block * period, input.count - period);
    Strings cycle(period);
    for (std::size_t i = start; i < start + period; ++i) cycle[i % period] = input.cycle[i];
    input.cycle = cycle;
  }
}

void cut_to_period(Input& input) {
  constexpr std::size_t kLongestPeriod = 32;
  Strings& cycle = input.cycle;
  for (std::size_t period = 1;
       period <= kLongestPeriod && period < cycle.size() && cycle.size() == input.count; ++period) {
    if (std::equal(cycle.begin() + static_cast<std::ptrdiff_t>(period), cycle.end(), cycle.begin()))
      cycle.resize(period);
  }
}

// Whether `cycle` gives this input's numbers, once it is rounded to the input's dtype.
bool rounds_to(const Strings& cycle, const Input& input) {
  const double error = input.dtype.ends_with("float16")                   ? 0x1p-13
                       : is_one_of(input.dtype, {"float32", "complex64"}) ? 0x1p-26
                                                                          : 0;
  const auto is_same = [&](const std::string& left, const std::string& right) {
    const double wanted = std::strtod(right.c_str(), nullptr);
    return left == right || (std::isnormal(wanted) && std::fabs(std::strtod(left.c_str(), nullptr) -
                                                                wanted) <= error * std::fabs(wanted));
  };
  return std::equal(cycle.begin(), cycle.end(), input.cycle.begin(), input.cycle.end(), is_same);
}

// A case runs on the same numbers in two dtypes.
void share_cycles(Recording& recording) {
  std::vector<Input*> earlier;
  for (auto& step : recording.steps) {
    Input& input = step.input;
    if (input.cycle.size() < 4 || is_integer_dtype(input.dtype)) continue;
    const auto same = std::find_if(earlier.begin(), earlier.end(),
                                   [&](const Input* other) { return rounds_to(other->cycle, input); });
    if (same == earlier.end()) {
      earlier.push_back(&input);
      continue;
    }
    input.cycle_name = (*same)->cycle_name = "cycle" + std::to_string(same - earlier.begin());
    recording.shared_cycles[input.cycle_name] = (*same)->cycle;
  }
}

// Where most numbers are the same, lists only the others.
void shorten(Input& input) {
  if (input.count < 16 || input.cycle.size() != input.count) return;
  std::map<std::string, std::size_t> counts;
  for (const auto& number : input.cycle) ++counts[number];
  const auto [usual, count] = *std::max_element(
      counts.begin(), counts.end(), [](const auto& a, const auto& b) { return a.second < b.second; });
  if (count * 4 < input.count * 3) return;
  for (std::size_t i = 0; i < input.count; ++i) {
    if (input.cycle[i] != usual) input.exceptions[i] = input.cycle[i];
  }
  input.cycle = {usual};
}

}  // namespace

Recording shrunk(Recording recording, bool died) {
  const bool has_finding = !std::holds_alternative<std::monostate>(recording.finding);
  auto& steps = recording.steps;
  if (has_finding) {
    Strings judged;
    for (const std::string* tensor : tensors_of_finding(recording)) judged.push_back(*tensor);
    steps = steps_leading_to(steps, judged);
  } else if (!steps.empty() && !steps.back().is_done) {
    steps = steps_up_to_last(steps);
  } else if (died) {
    // Between two steps: any of them may have corrupted the heap.
    std::erase_if(steps, [](const Step& step) { return !step.is_done; });
  } else {
    throw NoReproducer(kNotAResult);
  }
  for (const auto& step : steps) {
    if (step.action == Action::Opaque)
      throw NoReproducer("it fails in " + step.name + ", which a list of operator calls cannot show");
  }
  if (std::none_of(steps.begin(), steps.end(), [](const Step& step) { return step.action == Action::Call; }))
    throw NoReproducer(kNotAResult);
  drop_idle_settings(steps);
  renumber(recording);
  if (auto* values = std::get_if<WrongValues>(&recording.finding);
      values != nullptr && values->is_elementwise)
    repeat_neighbours(*values, steps);
  std::size_t numbers = 0;
  for (auto& step : steps) {
    cut_to_period(step.input);
    shorten(step.input);
    numbers += step.input.cycle.size() + step.input.exceptions.size();
  }
  if (numbers > kMostNumbers)
    throw NoReproducer("its inputs are over a million numbers; the rerun command shows it");
  share_cycles(recording);
  return recording;
}

}  // namespace vt
