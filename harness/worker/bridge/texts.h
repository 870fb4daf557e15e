#pragma once

#include <deque>
#include <string>
#include <vector>

#include "harness/worker/bridge/interface.h"

namespace vt::bridge {

// Holds the text that a bridge hands over.
class Texts {
 public:
  const char* keep(std::string text) { return texts_.emplace_back(std::move(text)).c_str(); }

  Span<const char*> keep_only(std::vector<std::string> list) {
    texts_.clear();
    pointers_.clear();
    for (auto& text : list) pointers_.push_back(keep(std::move(text)));
    return span_of(pointers_);
  }

  const char* keep_only(std::string text) {
    texts_.clear();
    return keep(std::move(text));
  }

 private:
  std::deque<std::string> texts_;
  std::vector<const char*> pointers_;
};

inline constexpr const char* kUnknownException = "an exception that is no std::exception";

inline const Failure* failed_with(Failure::Kind kind, const std::string& message) {
  thread_local std::string text;
  thread_local Failure failure;
  text = message;
  failure = {kind, text.c_str()};
  return &failure;
}

}  // namespace vt::bridge
