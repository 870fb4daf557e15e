#include "harness/worker/bridge/connection.h"

#include "harness/worker/system/libraries.h"

namespace vt {

const bridge::Bridge& bridge::connected() {
  static const Bridge* const bridge = [] {
    void* entry = find_symbol(kEntryPoint);
    if (entry == nullptr) throw std::logic_error("the loader was given no bridge");
    return reinterpret_cast<EntryPoint>(entry)();
  }();
  return *bridge;
}

void bridge::run_guarded(void (*body)(void*), void* context) {
  const Failure* failure = connected().guard(body, context);
  if (failure == nullptr) return;
  switch (failure->kind) {
    case Failure::Kind::General: throw TorchError(TorchError::Kind::General, failure->message);
    case Failure::Kind::Index: throw TorchError(TorchError::Kind::Index, failure->message);
    case Failure::Kind::NotImplemented: throw TorchError(TorchError::Kind::NotImplemented, failure->message);
    case Failure::Kind::OtherException: throw std::runtime_error(failure->message);
    case Failure::Kind::BeyondBridge: throw BeyondBridge{failure->message};
  }
}

Tensor bridge::adopt(Value* value) {
  return Tensor(std::shared_ptr<Value>(value, [](Value* last) { connected().values->release(last); }));
}

std::vector<const bridge::Value*> bridge::values_of(const Tensors& tensors) {
  std::vector<const Value*> values;
  for (const auto& tensor : tensors) values.push_back(value_of(tensor));
  return values;
}

bool libtorch::bridge_is_prebuilt() { return bridge::connected().self_test != nullptr; }

std::string libtorch::failure_of_self_test() try {
  if (bridge_is_prebuilt()) bridge::run_guarded([](void*) { bridge::connected().self_test(); }, nullptr);
  return "";
} catch (const BeyondBridge& failure) {
  return failure.message;
} catch (const std::exception& error) {
  return std::string("libtorch threw: ") + error.what();
}

}  // namespace vt
