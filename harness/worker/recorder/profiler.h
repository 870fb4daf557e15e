#pragma once

// Samples where libtorch spends its time in a check's calls, for --locate. It does nothing in an ordinary
// run.

#include <functional>
#include "harness/protocol/profiling.h"

namespace vt::profiler {

bool is_on();
// Runs `action` twice, the second time with each of its calls repeated and sampled, and tells the supervisor.
// What it throws is dropped.
void profile(const char* role, const std::function<void()>& action);
// Whether it has sent a profile since this was last asked.
bool has_just_profiled();

// The bridge makes each call into libtorch through this.
void run_call(const std::function<void()>& call);

// If the supervisor asks for that. False if it does, and this build offers no way.
bool leave_out_onednn();

}  // namespace vt::profiler
