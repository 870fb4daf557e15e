#include "suites/bench/session.h"

#include <cmath>

namespace vt {
namespace {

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

std::map<std::string, double> Session::round(const Strings& kernels) {
  ++turn_;
  candidate.start();
  // Two passes, so that a short disturbance affects only one slice of a kernel.
  std::map<std::string, std::optional<Timing>> first;
  for (const auto& kernel : kernels) first[kernel] = candidate.time(kernel, turn_);
  calibrate();
  std::map<std::string, double> logarithms;
  for (const auto& kernel : kernels) {
    show(kernels, kernel);
    const auto timing = faster_of(first[kernel], candidate.time(kernel, turn_));
    if (!timing) continue;
    keep(kernel, *timing);
    logarithms[kernel] = std::log(timing->fastest);
  }
  candidate.stop();
  return logarithms;
}

std::map<std::string, double> Session::paired_round(const Strings& kernels, Contender& baseline) {
  const bool candidate_leads = ++turn_ % 2 == 0;
  Contender& outer = candidate_leads ? candidate : baseline;
  Contender& inner = candidate_leads ? baseline : candidate;
  outer.start();
  inner.start();
  std::map<std::string, double> logarithms;
  for (const auto& kernel : kernels) {
    show(kernels, kernel);
    const auto time = [&](Contender& side) { return side.time(kernel, turn_ / 2); };
    const auto opening = time(outer);
    const auto second = time(inner);
    const auto inside = faster_of(second, time(inner));
    const auto outside = faster_of(opening, time(outer));
    const auto& ours = candidate_leads ? outside : inside;
    const auto& theirs = candidate_leads ? inside : outside;
    if (ours) keep(kernel, *ours);
    if (ours && theirs) logarithms[kernel] = std::log(ours->fastest / theirs->fastest);
  }
  calibrate();
  outer.stop();
  inner.stop();
  return logarithms;
}

}  // namespace vt
