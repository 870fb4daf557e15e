#pragma once

// Calling into code that another compiler made: its calling convention, its heap and its exceptions.

#include <string>
#include <type_traits>

#include "harness/worker/bridge/interface.h"

namespace vt::bridge::prebuilt {

#ifdef _WIN32
inline constexpr bool kIsMicrosoftAbi = true;
#else
inline constexpr bool kIsMicrosoftAbi = false;
#endif

// The prebuilt bridge's own exception.
struct Failed {
  Failure::Kind kind;
  std::string message;
};

// For memory that libtorch may free, or that it allocated. Only small blocks are asked for.
void* allocate_theirs(std::size_t size);
void free_theirs(void* memory, std::size_t size);

// Runs `body`, and throws what libtorch threw in it as a Failed.
void run_theirs(void (*body)(void*), void* context);

template <typename Body>
void run_theirs(Body body) {
  run_theirs([](void* context) { (*static_cast<Body*>(context))(); }, &body);
}

// A result whose real class has a destructor, so that every ABI builds it in the caller's memory. It may
// point into itself, and is read where it lies.
template <typename T>
struct InMemory {
  template <typename Build>
  explicit InMemory(const Build& build) {
    build(this);
  }
  InMemory(const InMemory&) = delete;
  InMemory& operator=(const InMemory&) = delete;
  ~InMemory() {}  // NOLINT(modernize-use-equals-default): that would make it trivial

  T object{};
};
template <typename T>
inline constexpr bool kIsInMemory = false;
template <typename T>
inline constexpr bool kIsInMemory<InMemory<T>> = true;

// The address of a function that libtorch exports. exports.cpp fills it in.
struct Export {
  void* address = nullptr;
  explicit operator bool() const { return address != nullptr; }
};

template <typename Signature, bool kIsMember>
struct Callable;

// A member function takes its object first. The Itanium ABI, of Linux and macOS, is this compiler's own.
// Microsoft's takes the place for any result of a class as a parameter: the first, or next after the object.
template <typename Result, typename... Parameters, bool kIsMember>
struct Callable<Result(Parameters...), kIsMember> : Export {
  Result operator()(Parameters... arguments) const {
    if constexpr (!kIsMicrosoftAbi) {
      return reinterpret_cast<Result (*)(Parameters...)>(address)(arguments...);
    } else if constexpr (std::is_void_v<Result>) {
      run_theirs([&] { call<void>(arguments...); });
    } else if constexpr (kIsInMemory<Result>) {
      return Result([&](Result* place) { run_theirs([&] { call_into(place, arguments...); }); });
    } else {
      Result result{};
      run_theirs([&] { call_into(&result, arguments...); });
      return result;
    }
  }

 private:
  template <typename Returned, typename... Arguments>
  Returned call(Arguments... arguments) const {
    return reinterpret_cast<Returned (*)(Arguments...)>(address)(arguments...);
  }

  template <typename Object, typename... Arguments>
  void call_member_into(Result* result, Object object, Arguments... arguments) const {
    call<void>(object, result, arguments...);
  }

  void call_into(Result* result, Parameters... arguments) const {
    if constexpr (!std::is_class_v<Result>) {
      *result = call<Result>(arguments...);
    } else if constexpr (kIsMember) {
      call_member_into(result, arguments...);
    } else {
      call<void>(result, arguments...);
    }
  }
};

template <typename Signature>
using Function = Callable<Signature, false>;
template <typename Signature>
using Method = Callable<Signature, true>;

}  // namespace vt::bridge::prebuilt
