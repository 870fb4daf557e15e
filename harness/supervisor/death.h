#pragma once

// Why a process ended before its work did, and who is to blame.

#include "harness/supervisor/event_stream.h"
#include "harness/toolchain/target.h"

namespace vt {

struct Death {
  Exit exit;
  double waited = 0;  // for a hang
  std::optional<CrashSite> site;
  std::string output;
  bool starved = false;
  bool has_looked_at_limits = false;  // a worker does as it dies, so `starved` is known
  std::string account{};              // said in place of `exit`, where another program saw the death
};

// Whether a tool's words say that memory or threads ran out.
bool tells_of_starvation(const std::string& text);
// The same for code of the build. There, a failed allocation is typical of a size read from a
// mismatched struct, so it counts only if memory is really limited.
bool shows_starvation(const std::string& text);

// A failed check whose message names the cause and the place. `when` ends the sentence.
Result explain_death(const Death& death, Result result, const std::string& when, const Target& target);

}  // namespace vt
