#pragma once

#include <ATen/core/Tensor.h>
#include <ATen/core/ivalue.h>

#include "harness/worker/bridge/texts.h"

namespace vt::bridge::compiled {

inline Value* box(c10::IValue value) { return reinterpret_cast<Value*>(new c10::IValue(std::move(value))); }
inline const c10::IValue& unbox(const Value* value) { return *reinterpret_cast<const c10::IValue*>(value); }
inline const at::Tensor& aten(const Value* tensor) { return unbox(tensor).toTensor(); }

Values* values();
Operators* operators();
Context* context();
Jit* jit();

}  // namespace vt::bridge::compiled
