#pragma once

// The checks' end of the bridge that the loader has opened.

#include <type_traits>

#include "harness/worker/bridge/interface.h"
#include "harness/worker/bridge/libtorch.h"

namespace vt::bridge {

const Bridge& connected();

// Runs `body`, and throws what it failed with as an exception of this side.
void run_guarded(void (*body)(void*), void* context);

// Calls a function of the bridge. Its exceptions pass only frames that have nothing to destroy.
template <typename Interface, typename Result, typename... Parameters, typename... Arguments>
Result ask(Interface* object, Result (Interface::*function)(Parameters...), Arguments... arguments) {
  std::conditional_t<std::is_void_v<Result>, bool, Result> result{};
  auto body = [&] {
    if constexpr (std::is_void_v<Result>) {
      (object->*function)(arguments...);
    } else {
      result = (object->*function)(arguments...);
    }
  };
  run_guarded([](void* context) { (*static_cast<decltype(body)*>(context))(); }, &body);
  return static_cast<Result>(result);
}

Tensor adopt(Value* value);
inline const Value* value_of(const Tensor& tensor) { return static_cast<const Value*>(tensor.ivalue()); }
std::vector<const Value*> values_of(const Tensors& tensors);

}  // namespace vt::bridge
