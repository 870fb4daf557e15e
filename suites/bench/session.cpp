#include "suites/bench/session.h"

#include <cmath>

namespace vt {
namespace {

// The machine's speed changes within milliseconds, so the two sides must take short turns.
constexpr int kMicrosecondsPerTurn = 800;

std::optional<Timing> faster_of(const std::optional<Timing>& one, const std::optional<Timing>& other) {
  if (!one || !other) return std::nullopt;
  return one->fastest < other->fastest ? one : other;
}

}  // namespace

void Session::keep(const std::string& kernel, const Timing& timing) {
  times[kernel].push_back(timing.fastest);
  work[kernel] = timing;
}

void Session::show(const Strings& kernels, const std::string& kernel) const {
  progress_.show(static_cast<double>(&kernel - kernels.data()) / static_cast<double>(kernels.size()),
                 "round " + std::to_string(turn_) + ": " + kernel);
}

void Session::calibrate() {
  machine_.start();
  for (const char* name : {"calibration/arithmetic", "calibration/memory"}) {
    keep(name, faster_of(machine_.time(name, turn_), machine_.time(name, turn_)).value());
  }
  keep("calibration/threads", machine_.time("calibration/threads", turn_).value());
  machine_.stop();
}

void Session::round(const Strings& kernels) {
  ++turn_;
  candidate.start();
  // Two passes, so that a short disturbance affects only one slice of a kernel.
  std::map<std::string, std::optional<Timing>> first;
  for (const auto& kernel : kernels) first[kernel] = candidate.time(kernel, turn_);
  calibrate();
  for (const auto& kernel : kernels) {
    show(kernels, kernel);
    if (const auto timing = faster_of(first[kernel], candidate.time(kernel, turn_))) keep(kernel, *timing);
  }
  candidate.stop();
}

void Session::top_up(const Strings& kernels, std::size_t rounds) {
  while (true) {
    Strings wanting = kernels;
    std::erase_if(wanting, [&](const std::string& id) {
      return candidate.failures.contains(id) || (times.contains(id) && times[id].size() >= rounds);
    });
    if (wanting.empty()) return;
    round(wanting);
  }
}

// The median of the ratios of neighbouring slices scatters a fifth as much as the ratio of the two fastest.
// Each slice follows one of the other side's, so both find the caches alike.
std::optional<double> Session::take_turns(const std::string& kernel, double seconds, Contender& first,
                                          Contender& second) {
  const auto time = [&](Contender& side) { return side.time(kernel, turn_ / 2, kMicrosecondsPerTurn); };
  // This makes the inputs, and gives the slice that the next is compared with.
  std::optional<Timing> previous = time(first) ? time(second) : std::nullopt;
  Samples logarithms;
  std::optional<Timing> fastest;
  const auto end = after(kernel == kLoadKernel ? 0 : seconds);
  while (logarithms.size() < 2 || logarithms.size() % 2 != 0 || Clock::now() < end) {
    Contender& side = logarithms.size() % 2 == 0 ? first : second;
    const auto timing = previous ? time(side) : std::nullopt;
    if (!timing || !previous) return std::nullopt;
    const bool is_ours = &side == &candidate;
    // From about as many runs as a round of the candidate alone has.
    if (is_ours && logarithms.size() < 12) fastest = fastest ? faster_of(fastest, timing) : timing;
    logarithms.push_back((is_ours ? 1 : -1) * std::log(timing->fastest / previous->fastest));
    previous = timing;
  }
  keep(kernel, fastest.value());
  return median(logarithms);
}

PerKernel Session::paired_round(const PerKernel& seconds, Contender& baseline) {
  // Whichever starts first gets other pages of memory, which can be worth several percent.
  const bool candidate_leads = ++turn_ % 2 == 0;
  Contender& first = candidate_leads ? candidate : baseline;
  Contender& second = candidate_leads ? baseline : candidate;
  if (seconds.contains(kLoadKernel)) {
    first.start();
    second.start();
  } else {
    first.launch();
    second.launch();
    first.wait_until_loaded();
    second.wait_until_loaded();
  }
  Strings kernels;
  for (const auto& [id, share] : seconds) kernels.push_back(id);
  // So that no idle thread spins beside a kernel that has one.
  std::stable_partition(kernels.begin(), kernels.end(),
                        [](const std::string& id) { return !id.ends_with("/threads"); });
  PerKernel logarithms;
  for (const auto& kernel : kernels) {
    show(kernels, kernel);
    if (const auto logarithm = take_turns(kernel, seconds.at(kernel), first, second))
      logarithms[kernel] = *logarithm;
  }
  if (times["calibration/threads"].size() < Gate::kFewestRounds) calibrate();
  first.stop();
  second.stop();
  return logarithms;
}

void Session::count(const Strings& kernels, const OrOther<Counter>& preferred) {
  Strings working = countable(kernels);
  std::erase_if(working, [&](const std::string& id) {
    return candidate.failures.contains(id) || candidate.is_in_workload(id);
  });
  if (!working.empty()) counts = count_instructions(subject_, files_, working, preferred);
}

}  // namespace vt
