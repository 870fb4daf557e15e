#pragma once

#include "harness/supervisor/death.h"

namespace vt {

// One worker process. It loads the build, introduces itself, and then runs one list of checks.
class Worker {
 public:
  explicit Worker(const Command& command) : command_(command), process_(std::make_unique<Process>(command)) {}

  std::optional<Death> wait_until_ready(double timeout);
  // Results gather in events(). `timeout` is asked for each check, and with "" for the end.
  std::optional<Death> run(const Strings& ids, const std::function<double(const std::string&)>& timeout);
  // For a timing worker, which is held stopped between requests, since idle OpenMP threads spin.
  std::optional<Death> time(const std::string& request, double timeout);
  void pause() const;
  // Lets static destructors run, as they would in a user's program.
  std::optional<Death> wait_for_exit(double timeout);

  [[nodiscard]] const EventStream& events() const { return events_; }

 private:
  std::optional<Death> wait_for(const std::function<bool()>& condition, double timeout);
  bool pump();
  [[nodiscard]] Death death_by(const Exit& exit, double waited) const;

  Command command_;
  std::unique_ptr<Process> process_;
  EventStream events_;
  std::size_t bytes_since_result_ = 0;  // of its output
};

}  // namespace vt
