#pragma once

#include "harness/model/benchmark.h"
#include "harness/model/bridge.h"
#include "harness/model/facts.h"
#include "harness/model/observation.h"
#include "harness/model/suite.h"

namespace vt {

// `Planned` appears only under --list.
enum class Status { Pass, Warn, Fail, Skip, Blocked, Waived, Planned };
enum class Verdict { Verified, Failed, Unverified };  // the values are the exit codes

// One check, as the judge decided it.
struct Result {
  std::string id;
  Status status = Status::Pass;
  std::string message{};
  std::string fix{};
  OrOther<Level> level{};
  double seconds = 0;
  std::string rerun{};
  std::string same_as{};        // another result with the same cause
  Strings reproducers{};        // files, under --reproducer
  std::string no_reproducer{};  // why it has none
  std::string known_defect{};   // its reference
  std::string waiver_reason{};
  std::optional<double> drift{};  // of a user's cases: the largest gap to the reference build
  Strings sources{};              // under --locate, the likeliest first
  std::string compile_command{};  // of the first, in a checkout
  std::string bug_report{};       // a file, under --reproducer
  // Not reported:
  Observation basis{};  // the one that decided the status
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
  Observations observations;  // not reported: the checks are judged from them
  Results checks;
  Strings not_covered;  // what `verified` says nothing about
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

}  // namespace vt
