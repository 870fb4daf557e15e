#pragma once

// What the files of the prebuilt bridge offer each other.

#include "harness/worker/bridge/prebuilt/held.h"

namespace vt::bridge::prebuilt {

Values* values();
Operators* operators();
Context* context();
Jit* jit();
void self_test();

[[noreturn]] inline void beyond_bridge(const std::string& why) {
  throw Failed{Failure::Kind::BeyondBridge, why};
}

inline std::string text_of(const InMemory<String>& returned) { return take_string(&returned.object); }

// The rest of the line that follows `mark`, or "".
inline std::string line_after(const std::string& text, const std::string& mark) {
  const auto at = text.find(mark);
  return at == std::string::npos ? "" : text.substr(at + mark.size(), text.find('\n', at) - at - mark.size());
}

// What the dispatcher says of an operator: its schema, and a line for each kernel.
std::string state_of(const char* name, const char* overload);
// Parameters after the given ones take their defaults. The result holds the first value returned, if any.
Held call_operator(const char* name, const char* overload, std::vector<Argument> arguments);
// Runs `body` on slices of a tensor of bytes, each of at least `grain_size`.
void loop_over(const IValue& bytes, std::int64_t grain_size, SliceBody body, void* context);

}  // namespace vt::bridge::prebuilt
