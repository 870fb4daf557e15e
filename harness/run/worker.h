#pragma once

#include "harness/run/event_stream.h"
#include "harness/system/process.h"

namespace vt {

// How a worker ended before its work did.
struct Death {
  Exit exit;
  double waited = 0;  // for a hang
  std::optional<CrashSite> site;
  std::string output;
  bool starved = false;
  std::string account{};  // said in place of `exit`, where another program saw the death
};

// One worker process. It loads the build, introduces itself, and then runs one list of checks.
class Worker {
 public:
  explicit Worker(const Command& command) : process_(command) {}

  std::optional<Death> wait_until_ready(double timeout);
  // `timeout` is for each check. Results gather in events().
  std::optional<Death> run(const Strings& ids, double timeout);
  // For a timing worker, which is held stopped between requests, since idle OpenMP threads spin.
  std::optional<Death> time(const std::string& request, double timeout);
  void pause() const;
  // Lets static destructors run, as they would in a user's program.
  std::optional<Death> wait_for_exit(double timeout);

  [[nodiscard]] const EventStream& events() const { return events_; }

 private:
  std::optional<Death> wait_for(const std::function<bool()>& condition, double timeout);
  bool pump();

  Process process_;
  EventStream events_;
};

// Whether a library's or a tool's words say that memory or threads ran out.
bool tells_of_starvation(const std::string& text);

// A failed check whose message names the cause and the place. `when` ends the sentence.
Result explain_death(const Death& death, Result result, const std::string& when, const Strings& overrides);

}  // namespace vt
