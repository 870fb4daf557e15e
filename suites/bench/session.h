#pragma once

#include "harness/os/log.h"
#include "suites/bench/baseline.h"
#include "suites/bench/contender.h"

namespace vt {

// Rounds of timing, each in fresh processes. It keeps every time of the candidate and the machine.
class Session {
 public:
  Session(const Subject& subject, const WorkerFiles& files)
      : candidate(subject, files), machine_(subject, files, Contender::Times::Calibrations) {}

  // The logarithm of each kernel's time.
  std::map<std::string, double> round(const Strings& kernels);
  // The logarithm of each kernel's ratio, from slices in the order ABBA, which cancels a steady drift.
  std::map<std::string, double> paired_round(const Strings& kernels, Contender& baseline);

  Contender candidate;
  Times times;
  std::map<std::string, Timing> work;  // for its flops and bytes

 private:
  void keep(const std::string& kernel, const Timing& timing);
  void calibrate();
  void show(const Strings& kernels, const std::string& kernel) const;

  Contender machine_;
  int turn_ = 0;
  Progress progress_{"timing"};
};

}  // namespace vt
