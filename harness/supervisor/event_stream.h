#pragma once

#include "harness/model/plan.h"
#include "harness/os/run.h"

namespace vt {

struct Frame {
  std::string library;
  std::string address;  // as the file's own headers count, which is what objdump takes
  std::string symbol;   // if the function is exported
};

struct CrashSite : Frame {
  std::string activity;  // the operator call in progress
  std::vector<Frame> backtrace{};
  std::optional<Exit> exit{};  // from a Windows worker, since Wine passes on only a byte of its status
};

// One slice of timing, or one count. All is for one call.
struct Timing {
  double fastest = 0;
  double flops = 0;
  double bytes = 0;
  std::string error{};
  double instructions = 0;  // from the hardware counter
};

// Of one sampled run of a check, in one library. protocol/profiling.h has the rest.
struct Profile {
  std::string check;
  std::string role;
  std::string library;
  std::string samples;
};

struct TimeLimit {
  double seconds = 0;
  Clock::time_point end = after(seconds);
};

// What a worker has said so far. It shares its process with a library that may write anything
// anywhere, so lines that are malformed or out of turn are dropped, and memory is bounded.
class EventStream {
 public:
  void feed(std::string_view bytes);
  // The checks that the worker was told to run. Results are accepted for these alone, one at a time.
  void expect(Strings ids) { expected_ = std::move(ids); }
  // Those that have begun come first, as in `results`. GoogleTest chooses the order of a user's tests.
  [[nodiscard]] const Strings& order() const { return expected_; }

  bool started = false;  // the loader's main() was reached
  bool ready = false;
  bool running = false;  // the check after the last result has begun
  bool done = false;
  bool is_spent = false;          // its last check left it unable to run more
  bool out_of_resources = false;  // it had no memory or thread to spare when it failed or ended
  std::string last_opened;        // the file that the loader last began to load
  std::string load_error;
  bool is_testing_bridge = false;  // the prebuilt bridge's self-test has begun, and not ended
  std::string self_test_failure;
  Runtime runtime;
  std::vector<CheckSpec> catalogue;
  bool catalogue_is_whole = false;
  Strings needs_without_a_test;       // of VT_NEEDS
  std::vector<Observations> results;  // of each check that has ended. The first one is its worst.
  StringMap float_states;             // under --only-load: how each file changed the floating-point state
  std::optional<CrashSite> crash;
  std::optional<Timing> timing;
  std::vector<Profile> profiles;
  std::optional<TimeLimit> call_limit;  // the worker asks for it while it makes one call

 private:
  void take_line(const std::string& line);
  void begin_check(const std::string& id);

  Strings expected_;
  Observations findings_;  // of the running check
  std::string partial_;
  std::size_t catalogue_bytes_ = 0;
  std::size_t profile_bytes_ = 0;
};

}  // namespace vt
