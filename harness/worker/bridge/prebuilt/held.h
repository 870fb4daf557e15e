#pragma once

// Owning libtorch's values.

#include <bit>
#include <utility>

#include "harness/worker/bridge/prebuilt/exports.h"

namespace vt::bridge::prebuilt {

inline bool has_count(const IValue& value) { return is_counted(value) && value.object() != undefined_tensor; }

inline IValue retained(const IValue& value) {
  if (has_count(value)) ++strong_count(value.object());
  return value;
}

inline void drop(const IValue& value) {
  if (has_count(value)) drop_strong(value.object());
}

inline IValue tensor_value(void* impl) { return {std::bit_cast<std::uint64_t>(impl), tags.tensor}; }

// One reference to a value.
class Held {
 public:
  Held() = default;
  explicit Held(const IValue& owned) : value_(owned) {}
  Held(const Held& other) : value_(retained(other.value_)) {}
  Held& operator=(Held other) {
    std::swap(value_, other.value_);
    return *this;
  }
  ~Held() { drop(value_); }

  const IValue& operator*() const { return value_; }

 private:
  IValue value_{0, tags.none};
};

// A std::vector<IValue> that libtorch may grow.
class HeldStack {
 public:
  HeldStack() = default;
  HeldStack(const HeldStack&) = delete;
  HeldStack& operator=(const HeldStack&) = delete;
  ~HeldStack() {
    clear();
    stack_.free();
  }

  Stack* refill(const std::vector<Held>& values) {
    clear();
    if (stack_.first == nullptr) {
      stack_.first = stack_.last =
          static_cast<IValue*>(allocate_theirs((values.size() + 1) * sizeof(IValue)));
      stack_.limit = stack_.first + values.size() + 1;
    }
    for (const auto& value : values) *stack_.last++ = retained(*value);
    return &stack_;
  }

  const Stack& operator*() const { return stack_; }

 private:
  void clear() {
    for (const auto& value : stack_) drop(value);
    stack_.last = stack_.first;
  }

  Stack stack_;
};

inline Value* box(const Held& value) { return reinterpret_cast<Value*>(new Held(value)); }
inline const Held& unbox(const Value* value) { return *reinterpret_cast<const Held*>(value); }

}  // namespace vt::bridge::prebuilt
