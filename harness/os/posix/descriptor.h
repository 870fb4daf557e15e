#pragma once

#include <unistd.h>

#include <cerrno>
#include <system_error>
#include <utility>

#include "harness/model/error.h"

namespace vt {

// Owns a file descriptor.
class Descriptor {
 public:
  Descriptor() = default;
  explicit Descriptor(int number) : number_(number) {}
  Descriptor(Descriptor&& other) noexcept : number_(std::exchange(other.number_, -1)) {}
  Descriptor& operator=(Descriptor&& other) noexcept {
    std::swap(number_, other.number_);
    return *this;
  }
  ~Descriptor() {
    if (number_ >= 0) close(number_);
  }

  [[nodiscard]] int get() const { return number_; }
  explicit operator bool() const { return number_ >= 0; }

 private:
  int number_ = -1;
};

// Throws Unverified with errno's meaning: "cannot <action> <subject>: No space left on device".
[[noreturn]] inline void throw_system_error(const std::string& action, const std::string& subject) {
  throw Unverified("cannot " + action + ' ' + subject + ": " + std::generic_category().message(errno));
}

}  // namespace vt
