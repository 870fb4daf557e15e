#pragma once

// Running programs and tasks to their end.

#include <chrono>
#include "harness/os/process.h"

namespace vt {

using Clock = std::chrono::steady_clock;
Clock::time_point after(double seconds);
double seconds_since(Clock::time_point start);

struct Completed {
  Exit exit;
  std::string output;  // the last 64 kB
};

Completed run_to_end(const Command& command, double timeout, const Sink& on_output = {});

bool can_start_threads(std::size_t count);
// Throws Unverified if the user's or the container's limit on processes is nearly reached. Call it
// before CMake: when 3.25 cannot fork, it kills every process of the user.
void require_spare_processes();

// Runs the tasks in order on up to `threads` threads, then `collect`, and only then rethrows the
// first exception, so that an interrupted run keeps the results that it has.
void run_in_parallel(const std::vector<std::function<void()>>& tasks, int threads,
                     const std::function<void()>& collect);

}  // namespace vt
