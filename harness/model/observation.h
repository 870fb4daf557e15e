#pragma once

// What was seen when a check ran. Nothing here says who is to blame: judge.h does that.

#include <optional>
#include <variant>
#include <vector>

#include "harness/model/exit.h"
#include "harness/model/level.h"

namespace vt {

struct Right {
  Strings not_reached{};  // the libraries whose kernels for this level did not run
};
// It works, but the user should know: a slow BLAS, or a gap a little beyond rounding.
struct Concern {};
// A rule about the build's files, settings or behaviour is broken.
struct Unmet {};
// Adds to the message and the fix of the same check's fault, and changes no status.
struct Remark {};

struct WrongValue {
  double input = 0;
  double expected = 0;
  double actual = 0;
};

struct Range {
  double low = 0;
  double high = 0;

  [[nodiscard]] bool lies_within(double least, double most) const { return low >= least && high <= most; }
};

struct Wrong {
  // Where the reference is plain C++:
  std::string operator_name{};
  std::vector<WrongValue> values{};  // the first few
  bool all_near_nan = false;         // each wrong element could share a vector with a NaN input
  bool all_small = false;            // each error would be within the limit for a result of 1
  // In `ops`:
  std::string dtype{};
  std::string compared_with{};  // the widest dtype
  bool is_undecided = false;    // no third dtype says which of those two is wrong
  std::string variant{};        // such as "channels-last int8"
  bool is_quantised = false;
  int output = 0;  // the results, and then the gradients
  // Of the wrong numbers. A wrong shape or slope has none, and so no gap.
  std::optional<double> gap{};
  double share = 0;  // of all the numbers
  Range expected{};
  Range actual{};
};

struct Threw {
  enum class Kind {
    Error,
    NotOffered,        // the error shows that this version, device or configuration does not have it
    ChangedInterface,  // the same, of a version that is not in the tables
  };
  Kind kind = Kind::Error;
  std::string error{};  // its first line
  std::string dtype{};
};

struct Died {
  Ending ending = Ending::Exited;
  std::string function{};  // that had an illegal instruction
  std::string place{};     // equal for deaths at one spot; "" if nothing shows where
  std::string call{};      // the operator that was running, with its shapes
};

struct NotRun {
  enum class Why {
    Inapplicable,
    Absent,     // the host or the build lacks a level or a device, which --require can insist on
    Unknown,    // the build does not show the answer
    Prevented,  // it should have run
    Listed,     // it is planned
  };
  Why why = Why::Inapplicable;
  std::string lacking{};
};

using Outcome = std::variant<Right, Concern, Unmet, Remark, Wrong, Threw, Died, NotRun>;
inline const Outcome kRight = Right{};
inline const Outcome kConcern = Concern{};
inline const Outcome kUnmet = Unmet{};
inline const Outcome kSkipped = NotRun{};
inline const Outcome kUnknown = NotRun{NotRun::Why::Unknown};
inline const Outcome kPrevented = NotRun{NotRun::Why::Prevented};
inline const Outcome kListed = NotRun{NotRun::Why::Listed};

// What an experiment or the system itself showed to be in the way when a fault happened.
enum class Obstacle { None, Resources, Device, Disk, Stack, Wine, ForcedKernel, InexactReference };

// Of one case of an operator, in its widest dtype.
struct Checksum {
  double key = 0;  // the same for that case in every worker
  double value = 0;
  double rounding = 0;  // how far it may move in a healthy build
};

// One of several runs of the same checks.
struct Round {
  int number = 0;
  std::string change{};  // only of a control run. It ends the sentence "it passes ..."
};

// A check may have several, and a later run only adds to them.
struct Observation {
  std::string id;
  Outcome outcome = Right{};
  std::string message{};
  std::string fix{};
  OrOther<Level> level{};
  bool is_on_older_cpu = false;  // than the host, or than the one that the user named
  bool uses_mkl = false;
  double seconds = 0;
  std::string same_as{};    // the check whose fault kept this one from running
  std::string worker_id{};  // the worker's name for the check, which lacks the level
  bool is_users_own = false;
  bool is_of_case_file = false;
  StringMap worker_environment{};  // what a worker needs to see the fault again
  std::string cause{};             // shared by findings that are known to have one cause
  Strings relies_on{};
  Strings stands_for{};       // the selected checks that it covers, as the skip of a whole level does
  bool incidental = false;    // reported although not selected, so it does not count as a check that ran
  bool advisory = false;      // about how this program was used, so --strict leaves it a warning
  std::string comes_with{};   // the filter that brings it back, if its own id does not
  StringMap variables{};      // of the user's environment, which it was made from
  bool is_named = false;      // the user asked for it by name
  bool is_bystander = false;  // about a package that only lies beside the build
  Obstacle obstacle = Obstacle::None;
  Round round{};
  std::vector<Checksum> checksums{};
  std::optional<double> drift{};  // from the reference build

  template <typename Kind>
  [[nodiscard]] const Kind* as() const {
    return std::get_if<Kind>(&outcome);
  }
  template <typename Kind>
  [[nodiscard]] bool is() const {
    return std::holds_alternative<Kind>(outcome);
  }
  [[nodiscard]] bool is(NotRun::Why why) const { return is<NotRun>() && as<NotRun>()->why == why; }
  // Something went wrong, whoever caused it.
  [[nodiscard]] bool is_fault() const;
  // A wrong result of an operator on the CPU, whose code --locate can look for.
  [[nodiscard]] bool can_be_located() const;
  [[nodiscard]] bool is_control() const { return !round.change.empty(); }
  [[nodiscard]] std::optional<Ending> ending() const;
};

using Observations = std::vector<Observation>;

void append(Observations& observations, Observations more);
bool has_fault(const Observations& observations);

// Says that some of what the user gave had no effect.
Observation notice(const std::string& id, const Strings& findings, const std::string& fix);
// Right, with the message `otherwise`, when there are no findings; else `outcome`.
Observation from_findings(const std::string& id, const Strings& findings, const Outcome& outcome,
                          const std::string& fix, const std::string& otherwise = "");

}  // namespace vt
