#pragma once

#include "harness/model/report.h"
#include "harness/model/request.h"

namespace vt {

struct Policy {
  std::string source_version;  // for the known defects
  Selection selection{};
  VerdictOptions options{};
};

// The one place where a check gets its status. It is a pure function, and gives one result for each id, in
// the order of a report.
Results judge(const Observations& observations, const Policy& policy);

// What the known defects go by.
std::string source_version_of(const Build& build);
// The checks that would fail, or be blocked by another's failure, if nothing more were observed or waived.
Observations faults_of_build(const Observations& observations, const Build& build);

}  // namespace vt
