#pragma once

// Control runs: the same checks, without something of the user's that could be the cause of a fault.

#include <functional>

#include "harness/model/observation.h"
#include "harness/toolchain/subject.h"

namespace vt {

// Runs the checks that these filters choose; with none, all that the user chose.
using RunAgain = std::function<Observations(const Subject&, const Strings& filters)>;

// The runs that follow the first, which is round 0.
class Rounds {
 public:
  Rounds(const Subject& subject, std::string source_version, RunAgain run)
      : subject_(subject), source_version_(std::move(source_version)), run_(std::move(run)) {}

  // As the user asked for it, but for a change to the target that cannot affect a result.
  void repeat(const Target& target, const Strings& filters);
  // Gives those of the faults that did not show. Without a `fix` it is only a first look, which clears
  // nothing.
  Observations try_change(const Target& target, const Observations& faults, const Strings& filters,
                          const std::string& change, const std::string& fix = "");

  [[nodiscard]] bool showed_the_same(const Observation& fault, const std::string& change) const;

  Observations observations;

 private:
  const Subject& subject_;
  std::string source_version_;
  RunAgain run_;
  int count_ = 0;
};

// The filters that bring these faults back.
Strings filters_for(const Observations& faults);

// Tries the faults without each of the user's variables that could be their cause.
void control_for_environment(const Subject& subject, const std::optional<Runtime>& runtime,
                             const Observations& faults, Rounds& rounds);

}  // namespace vt
