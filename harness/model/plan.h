#pragma once

// Which checks run where: a pure function of the facts, the selection and the catalogue.

#include "harness/model/host_levels.h"
#include "harness/model/observation.h"
#include "harness/model/selection.h"
#include "harness/protocol/needs.h"

namespace vt {

// The user's checks run in workers of their own.
enum class Author { BuiltIn, User };

// A check as the worker declares it.
struct CheckSpec {
  std::string id;
  Strings needs{};
  Strings relies_on{};
  std::string fix{};
  bool disabled = false;
  Author author = Author::BuiltIn;

  [[nodiscard]] bool is_of_case_file() const { return is_one_of(needs::kCaseFile, needs); }
  // A user's check whose id names no suite of the worker's, or one of cases, is filed under `custom`.
  [[nodiscard]] std::string filed_id() const {
    const bool is_reserved = author == Author::User && suite_of(id).is_one_of({Suite::Ops, Suite::Deep});
    return runs_in_worker(suite_of(id)) && !is_reserved ? id : "custom/" + id;
  }
};

// The checks that one worker runs.
struct Job {
  Level forced_level = Level::None;  // None lets libtorch choose
  Author author = Author::BuiltIn;
  Observations checks{};  // each as listed, to be filled in by its run
};

struct Plan {
  std::vector<Job> jobs;
  Observations settled;  // those that cannot run
};

// For each level that was forced, the level that libtorch then used. It is another one where the
// build lacks that level.
using ForcedLevels = std::map<Level, OrOther<Level>>;

struct PlanFacts {
  Host host;
  std::set<std::string> features;
  std::vector<CheckSpec> catalogue;
  ForcedLevels dispatch_when_forced;
  // A level that libtorch chose by itself. Its checks join the unforced job, which saves a load.
  Level shared_level = Level::None;
  int jobs = 1;                           // processes at a time
  std::string why_gpu_is_out_of_reach{};  // where the machine has one, and lacks a library for it
};

// Why a check's need is not met, or "" if it is.
std::string why_missing(const std::string& need, const PlanFacts& facts);
// Under an emulator they take many minutes, so there they must be asked for.
bool runs_large_cases(const Host& host, const Selection& selection);
// Whether a device runs every operator. No real one has passed that yet, so it must be asked for by name.
bool runs_sweep(Suite device, const Selection& selection);
// The levels worth a worker of their own.
std::vector<Level> levels_to_force(const Host& host, const Selection& selection);
Plan make_plan(const PlanFacts& facts, const Selection& selection);
// A remark for each fault that shows only at another level than `chosen`: which users would get those
// kernels.
Observations remarks_on_forced_levels(const Observations& observations, const Host& host,
                                      const OrOther<Level>& chosen);

}  // namespace vt
