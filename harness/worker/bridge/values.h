#pragma once

#include <ATen/core/Tensor.h>
#include <ATen/core/ivalue.h>

#include "harness/worker/bridge/libtorch.h"
#include "harness/worker/recorder/recorder.h"

namespace vt::bridge {

inline std::shared_ptr<void> box(c10::IValue value) {
  return std::make_shared<c10::IValue>(std::move(value));
}

inline const c10::IValue& unbox(const Tensor& tensor) {
  return *static_cast<const c10::IValue*>(tensor.ivalue());
}

inline const at::Tensor& aten(const Tensor& tensor) { return unbox(tensor).toTensor(); }

// Runs `body`, and turns libtorch's errors into ones without a C++ backtrace in their text.
template <typename Body>
auto translating_errors(const Body& body) {
  try {
    return body();
  } catch (const c10::NotImplementedError& error) {
    throw TorchError(TorchError::Kind::NotImplemented, error.what_without_backtrace());
  } catch (const c10::IndexError& error) {
    throw TorchError(TorchError::Kind::Index, error.what_without_backtrace());
  } catch (const c10::Error& error) {
    throw TorchError(TorchError::Kind::General, error.what_without_backtrace());
  }
}

}  // namespace vt::bridge
