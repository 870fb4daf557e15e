#pragma once

// The runner's side of check.h.

#include "harness/worker/runner/check.h"

namespace vt {

struct RegisteredCheck {
  Check check;
  std::function<void()> body;
  Place place;
};
const std::vector<RegisteredCheck>& registered_checks();

// GoogleTest's rule: a name, or a part of it after a slash, starts with DISABLED_.
bool is_disabled(const std::string& name);

// What fail(), skip() and warn() throw. It is no std::exception, so that no check swallows it while
// expecting an error from libtorch.
struct EarlyEnd {
  enum class Kind { Fail, Skip, Warn, Pass, GiveUp };
  Kind kind;
  std::string message;
  Details details{};
  Place place{};
};

}  // namespace vt
