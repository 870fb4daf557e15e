#pragma once

// The `build` suite's rules over what a loaded libtorch said of itself.

#include "harness/model/report.h"
#include "suites/expect/expectations.h"

namespace vt {

struct LoadedFacts {
  const Host& host;
  const Build& build;  // with its runtime
  const StringMap& dispatch_when_forced;
  const Expectations& expectations;  // what was asked for is not warned of
  Strings overrides_obeyed;          // NAME=VALUE, of variables that change which code runs
  Strings overrides_dropped;
};

Results judge_loaded_build(const LoadedFacts& facts);

}  // namespace vt
