#pragma once

#include <set>
#include "harness/model/or_other.h"

namespace vt {

// In the order of a report.
enum class Suite {
  None,
  Build,
  Tensor,
  Vec,
  Ops,
  Blas,
  OpenMp,
  Mps,
  Cuda,
  Custom,
  Deep,
  Audit,
  CTest,
  Bench,
  Other
};
const Strings& names_of(Suite);

struct SuiteTraits {
  enum class Runs {
    InSupervisor,
    InWorker,
    AtEachLevel,  // in a worker, once for each dispatch level, which goes into the id
    OnDevice,     // in a worker, if there is a device of the suite's name
  };
  Suite suite;
  const char* name;
  bool in_smoke = false;
  Runs runs = Runs::InSupervisor;
  int turn = 0;  // in a worker, a lower turn runs earlier
  // For a failed check with no advice of its own. {level} and {blas} are filled in.
  const char* usual_fix = "";
};

// The one table of suites.
const std::vector<SuiteTraits>& all_suites();
const SuiteTraits& traits_of(Suite suite);
std::set<Suite> smoke_suites();
// A check's id starts with its suite's name.
OrOther<Suite> suite_of(const std::string& id);
bool runs_in_worker(const OrOther<Suite>& suite);

}  // namespace vt
