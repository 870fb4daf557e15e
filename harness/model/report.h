#pragma once

#include "harness/model/benchmark.h"
#include "harness/model/bridge.h"
#include "harness/model/evidence.h"
#include "harness/model/facts.h"
#include "harness/model/suite.h"

namespace vt {

// `Planned` appears only under --list.
enum class Status { Pass, Warn, Fail, Skip, Blocked, Waived, Planned };
enum class Verdict { Verified, Failed, Unverified };  // the values are the exit codes

struct Result {
  std::string id;
  Status status = Status::Pass;
  std::string message{};
  std::string fix{};
  OrOther<Level> level{};
  double seconds = 0;
  std::string rerun{};
  std::string same_as{};        // another failure with the same likely cause
  Strings reproducers{};        // files, under --reproducer
  std::string no_reproducer{};  // why it has none
  // Not reported:
  std::string worker_id{};  // the worker's name for the check, which lacks the level
  bool is_users_own = false;
  StringMap worker_environment{};  // what it takes to see the failure again
  std::string cause{};             // failures that share a cause are reported once
  Evidence evidence{};
  Strings relies_on{};
  Strings stands_for{};  // the selected checks that this one result covers, as the skip of a whole level does
  bool incidental = false;   // reported although not selected, so it does not count as a check that ran
  bool advisory = false;     // about how this program was used, so --strict leaves it a warning
  std::string comes_with{};  // the filter that brings it back, if its own id does not
};

using Results = std::vector<Result>;

// How many of the build's operators the `ops` suite called by name.
struct OperatorCount {
  std::uint64_t run = 0;
  std::uint64_t total = 0;
};

struct Report {
  Verdict verdict = Verdict::Unverified;
  std::string problem;  // why there is no full answer
  std::string started;  // ISO 8601, UTC
  double seconds = 0;
  std::uint64_t seed = 0;
  Host host;
  Build torch;
  Results checks;
  std::vector<Binary> binaries;
  std::vector<Benchmark> benchmarks;
  std::optional<Counting> counting;
  std::optional<BaselineUsed> baseline;
  std::optional<OperatorCount> operators;
  std::optional<BridgeUsed> bridge;
};

double median(std::vector<double> values);
std::string name_of(Status status);
std::string name_of(Verdict verdict);
std::size_t count(const Results& results, Status status);
void append(Results& results, Results more);

// The same result, with a lack of memory or processes to blame and not the build.
Result blocked_by_machine(Result result);

// Says that some of what the user gave had no effect.
Result notice(const std::string& id, const Strings& findings, const std::string& fix);

// The check passes with `otherwise` when there are no findings, and has `status` when there are.
Result judged(const std::string& id, const Strings& findings, Status status, const std::string& fix,
              const std::string& otherwise = "");

}  // namespace vt
