#pragma once

#include <functional>
#include <memory>

#include "harness/model/exit.h"
#include "harness/os/files.h"

namespace vt {

// Changes to the inherited environment; no value removes a variable.
using Environment = std::map<std::string, std::optional<std::string>>;
using Sink = std::function<void(std::string_view)>;

struct Command {
  Strings argv;
  Environment environment{};
  fs::path folder{};
  bool channels = false;            // gives it the worker's two descriptors
  bool is_for_windows = false;      // so it has them on its standard streams
  const File* held_lock = nullptr;  // stays locked while the process or any of its children lives
  bool ends_its_children = false;   // it stops its own children on SIGTERM, so it gets that and not SIGKILL

  // For a shell. Pasted there, a worker runs by itself.
  [[nodiscard]] std::string as_text() const;
};

// Becomes that program, with this process's terminal. Throws Unverified if it cannot be started.
[[noreturn]] void replace_this_process(const Command& command);

// Runs a program of the user's with this process's terminal, and gives its exit status as a shell would. An
// interrupt ends only that program. Throws Unverified if it cannot be started.
int run_in_foreground(const Command& command);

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
  // These three reach its children too.
  void pause() const;
  void resume() const;
  // A worker responds with a backtrace, and exits.
  void ask_where_it_is() const;
  // Kills the group if the child still runs.
  Exit finish();
  // The end of its standard output and error.
  [[nodiscard]] const std::string& tail() const;

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace vt
