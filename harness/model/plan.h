#pragma once

// Which checks run where: a pure function of the facts, the request and the catalogue.

#include "harness/model/report.h"
#include "harness/model/request.h"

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
};

struct PlannedCheck {
  std::string worker_id;
  Result result;  // with its status still to come
};

struct Job {
  std::string level;  // "" lets libtorch choose
  std::vector<PlannedCheck> checks;
  Author author = Author::BuiltIn;
};

struct Plan {
  std::vector<Job> jobs;
  Results settled;  // skips, and what they turn into
};

struct PlanFacts {
  Host host;
  std::set<std::string> features;
  std::vector<CheckSpec> catalogue;
  // For each level that was forced, the level that libtorch then used. It is another one where the
  // build lacks that level.
  StringMap dispatch_when_forced;
  // A level that libtorch chose by itself. Its checks join the unforced job, which saves a load.
  std::string shared_level{};
};

// The level that every CPU of the host's architecture has: default, or neon.
std::string lowest_level(const Host& host);
// The highest level that the host has, which libtorch is expected to choose.
std::string best_level(const Host& host);
// Why this host cannot run code of a level, or "" if it can.
std::string why_host_lacks(const std::string& level, const Host& host);
// Why a check's need is not met, or "" if it is.
std::string why_missing(const std::string& need, const PlanFacts& facts);
// Adds to each failure at another level than `chosen` who would ever meet it.
void mark_failures_at_forced_levels(Results& results, const Host& host, const std::string& chosen);
// The levels worth a worker of their own.
Strings levels_to_force(const Host& host, const Request& request);
Plan make_plan(const PlanFacts& facts, const Request& request);

}  // namespace vt
