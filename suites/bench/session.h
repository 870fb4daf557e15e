#pragma once

#include "harness/os/log.h"
#include "suites/bench/contender.h"
#include "suites/bench/counting.h"
#include "suites/bench/gate.h"

namespace vt {

inline constexpr std::size_t kRoundsAlone = 5;

// Rounds of timing, each in fresh processes. It keeps every time of the candidate and the machine.
class Session {
 public:
  Session(const Subject& subject, const WorkerFiles& files)
      : candidate(subject, files),
        subject_(subject),
        files_(files),
        machine_(subject, files, Contender::Role::Calibrations) {}

  // Rounds of the candidate alone, until each kernel that works has so many times.
  void top_up(const Strings& kernels, std::size_t rounds);
  // The logarithm of each kernel's ratio, from about so many seconds of taking turns.
  PerKernel paired_round(const PerKernel& seconds, Contender& baseline);
  // Of those that can be counted, and have not failed.
  void count(const Strings& kernels, const OrOther<Counter>& preferred);

  Contender candidate;
  Times times;
  std::map<std::string, Timing> work;  // for its flops and bytes
  std::optional<CountsTaken> counts;

 private:
  void round(const Strings& kernels);
  std::optional<double> take_turns(const std::string& kernel, double seconds, Contender& first,
                                   Contender& second);
  void keep(const std::string& kernel, const Timing& timing);
  void calibrate();
  void show(const Strings& kernels, const std::string& kernel) const;

  const Subject& subject_;
  const WorkerFiles& files_;
  Contender machine_;
  int turn_ = 0;

  Progress progress_{"timing"};
};

}  // namespace vt
