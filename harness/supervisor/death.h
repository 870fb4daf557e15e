#pragma once

// Why a process ended before its work did.

#include "harness/supervisor/event_stream.h"
#include "harness/toolchain/target.h"

namespace vt {

struct Death {
  Exit exit;
  double waited = 0;  // for a hang
  std::optional<CrashSite> site;
  std::string output;
  std::size_t earlier_bytes = 0;  // of that, which checks that have ended wrote
  bool out_of_resources = false;
  bool has_looked_at_limits = false;  // true for a worker, which tests the limits as it dies
  std::string account{};  // shown instead of `exit` when another program, such as CTest, saw the death
};

// An error message alone is not trusted: a failed allocation, for one, is typical of a
// size read from a mismatched struct. So these also ask whether the machine really sets a limit.
bool lacked_threads(const std::string& output);
bool lacked_resources(const std::string& output);

// What to do where the prebuilt bridge cannot cope with a libtorch.
std::string remedy_beyond_bridge(const Target& target);

// When a process died, as the end of a sentence.
struct Occasion {
  Occasion(const char* words) : text(words) {}
  Occasion(std::string words) : text(std::move(words)) {}
  static Occasion during_check() {
    Occasion occasion("during this check");
    occasion.may_name_operator = true;
    return occasion;
  }
  std::string text;
  bool may_name_operator = false;
};

// The check, as having died. Its message names the cause and the place.
Observation explain_death(const Death& death, Observation observation, const Occasion& when,
                          const Target& target);

}  // namespace vt
