#pragma once

#include <unistd.h>

#include <array>

#include "harness/protocol/channel.h"

namespace vt {

// False when the worker runs by itself, and in the child of a death test.
bool is_supervised();

// An event that allocates nothing, so that a crash handler can send it.
class FixedEvent {
 public:
  explicit FixedEvent(const char* name) {
    append("\n{");  // ends a line that the crash cut short
    text("event", name);
  }

  void text(const char* key, const char* value) {
    append(size_ > 2 ? ",\"" : "\"");
    append(key);
    append("\":\"");
    for (std::size_t i = 0; value != nullptr && value[i] != 0 && i < kLongestValue; ++i) {
      size_ += channel::escape(value[i], &line_[size_]);
    }
    append("\"");
  }

  void send() {
    if (!is_supervised()) return;
    append("}\n");
    [[maybe_unused]] const auto written = write(channel::kEvents, line_.data(), size_);
  }

 private:
  void append(const char* raw) {
    for (; *raw != 0; ++raw) line_[size_++] = *raw;
  }

  static constexpr std::size_t kLongestValue = 1000;
  std::array<char, 32 * kLongestValue> line_{};  // five values, every byte escaped
  std::size_t size_ = 0;
};

}  // namespace vt
