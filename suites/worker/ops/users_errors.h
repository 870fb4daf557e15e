#pragma once

// Our own cases are known to work, and the tables say what each version lacks. Neither holds for a user's.

#include "harness/cases/options.h"
#include "suites/worker/ops/limits.h"
#include "suites/worker/ops/run.h"
#include "suites/worker/ops/versions.h"

namespace vt::ops {

// Where the same pass of the same case has worked.
struct WorkedIn {
  bool named_dtype = false;
  bool anything = false;  // the added dtype and the reference build too
};

// Of an error on the CPU, in a dtype that the case names.
Finding classify_users_error(const std::exception& error, const cases::Options& options,
                             const Variant& variant, Pass pass, const WorkedIn& worked_in);

// A recording has the operators, layouts and mixes of dtypes that PyTorch chose for one device. Another may
// refuse them, and would never be given them.
bool suits_only_another_device(const std::exception& error, const cases::Options& options,
                               const Variant& variant);

}  // namespace vt::ops
