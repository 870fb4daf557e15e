#pragma once

#include <sys/types.h>

#include <chrono>
#include <functional>

#include "harness/os/files.h"

namespace vt {

using Clock = std::chrono::steady_clock;
Clock::time_point after(double seconds);
double seconds_since(Clock::time_point start);

// Changes to the inherited environment; no value removes a variable.
using Environment = std::map<std::string, std::optional<std::string>>;
using Sink = std::function<void(std::string_view)>;

struct Command {
  Strings argv;
  Environment environment{};
  fs::path folder{};
  bool channels = false;           // gives it the worker's two descriptors
  int held_lock = -1;              // a lock that stays taken while it or any child of its lives
  bool ends_its_children = false;  // on SIGTERM, so that is what it gets if we are killed
};

struct Exit {
  int code = 0;
  int signal = 0;
  bool timed_out = false;

  [[nodiscard]] bool ok() const { return code == 0 && signal == 0 && !timed_out; }
  // SIGKILL and its kind come from the user or the out-of-memory killer, not from a library.
  [[nodiscard]] bool ended_from_outside() const;
  [[nodiscard]] std::string describe() const;
};

// A child in a process group of its own, which never outlives this object. On Linux it also ends
// with the thread that started it.
class Process {
 public:
  explicit Process(const Command& command);
  Process(const Process&) = delete;
  Process& operator=(const Process&) = delete;
  ~Process();

  // Waits a moment for output. False once the child has ended and all its output was delivered.
  bool pump(const Sink& on_output, const Sink& on_events);
  void send(std::string_view commands);
  void end_commands();
  void signal_group(int number) const;
  // Kills the group if the child still runs.
  Exit finish();
  // The end of its standard output and error.
  [[nodiscard]] const std::string& tail() const { return tail_; }

 private:
  [[nodiscard]] bool has_ended() const;
  void flush_commands();

  pid_t id_ = -1;
  Descriptor output_;
  Descriptor events_;
  Descriptor commands_;
  std::string unsent_;
  bool commands_ended_ = false;
  std::string tail_;
  std::optional<Exit> exit_;
};

struct Outcome {
  Exit exit;
  std::string output;  // the last 64 kB
};

Outcome run_to_end(const Command& command, double timeout, const Sink& on_output = {});

// Throws Unverified if the user's or the container's limit on processes is nearly reached. Call it
// before CMake: when 3.25 cannot fork, it kills every process of the user.
void require_spare_processes();

// Runs the tasks in order on up to `threads` threads, then `collect`, and only then rethrows the
// first exception, so that an interrupted run keeps the results that it has.
void run_in_parallel(const std::vector<std::function<void()>>& tasks, int threads,
                     const std::function<void()>& collect);

}  // namespace vt
