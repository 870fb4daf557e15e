#include <ATen/core/dispatch/Dispatcher.h>

#include <cstdio>
#include <mutex>

#include "harness/protocol/channel.h"
#include "harness/worker/bridge/values.h"
#include "harness/worker/reference/dtype.h"

namespace vt {
namespace {

char* activity_buffer = nullptr;
std::mutex activity_mutex;
thread_local std::string last_operator_name;

auto find_operator(const std::string& name) {
  const std::string full = name.find("::") == std::string::npos ? "aten::" + name : name;
  const auto dot = full.find('.');
  return c10::Dispatcher::singleton().findSchema(
      {full.substr(0, dot), dot == std::string::npos ? "" : full.substr(dot + 1)});
}

c10::OperatorHandle require_operator(const std::string& name) {
  if (const auto handle = find_operator(name)) return *handle;
  throw TorchError(TorchError::Kind::General, "no operator " + name + " is registered");
}

c10::IValue as_declared(const c10::IValue& value, const c10::Argument& declared) {
  if (value.isString() && declared.name() == "device") return c10::Device(value.toStringRef());
  if (value.isTensorList() && declared.type()->str() == "Tensor?[]") {
    c10::impl::GenericList list(c10::OptionalType::create(c10::TensorType::get()));
    for (const auto& item : value.toListRef()) list.push_back(item);
    return list;
  }
  return value;
}

const Arg* find_argument(std::initializer_list<Arg> args, std::size_t position, const std::string& name) {
  if (position < args.size() && args.begin()[position].keyword == nullptr) {
    return &args.begin()[position];
  }
  for (const auto& arg : args) {
    if (arg.keyword != nullptr && name == arg.keyword) return &arg;
  }
  return nullptr;
}

std::vector<c10::IValue> bind(const c10::FunctionSchema& schema, std::initializer_list<Arg> args) {
  std::vector<c10::IValue> stack;
  std::size_t used = 0;
  for (const auto& declared : schema.arguments()) {
    if (const Arg* arg = find_argument(args, stack.size(), declared.name())) {
      stack.push_back(as_declared(*static_cast<const c10::IValue*>(arg->ivalue.get()), declared));
      ++used;
    } else if (const auto& fallback = declared.default_value()) {
      stack.push_back(*fallback);
    }
  }
  if (used != args.size() || stack.size() != schema.arguments().size()) {
    throw std::invalid_argument("the check's arguments do not fit " + schema.name());
  }
  return stack;
}

void record(const std::string& name, const std::vector<c10::IValue>& stack) {
  std::string tensors;
  for (const auto& value : stack) {
    if (!value.isTensor() || !value.toTensor().defined()) continue;
    const auto& tensor = value.toTensor();
    tensors += tensors.empty() ? "" : ", ";
    tensors += name_of(static_cast<DType>(tensor.scalar_type())) + to_text(tensor.sizes().vec());
  }
  last_operator_name = name;
  libtorch::note_activity(name + '(' + tensors + ')');
}

}  // namespace

void libtorch::record_calls_in(char* activity) { activity_buffer = activity; }

void libtorch::note_activity(const std::string& text) {
  const std::lock_guard<std::mutex> lock(activity_mutex);
  std::snprintf(activity_buffer, channel::kActivitySize, "%s", text.c_str());
}

std::string libtorch::last_call() {
  const std::lock_guard<std::mutex> lock(activity_mutex);
  return activity_buffer;
}

std::string libtorch::last_operator() { return last_operator_name; }

bool has_operator(const std::string& name) { return find_operator(name).has_value(); }

std::function<void()> prepare_call(const std::string& name, std::initializer_list<Arg> args) {
  const auto handle = require_operator(name);
  return [handle, bound = bind(handle.schema(), args), stack = std::vector<c10::IValue>()]() mutable {
    stack = bound;
    bridge::translating_errors([&] { handle.callBoxed(&stack); });
  };
}

Tensors call(const std::string& name, std::initializer_list<Arg> args) {
  const auto handle = require_operator(name);
  auto stack = bind(handle.schema(), args);
  record(name, stack);
  bridge::translating_errors([&] { handle.callBoxed(&stack); });
  Tensors results;
  for (const auto& value : stack) {
    if (value.isTensorList()) {
      for (const auto& item : value.toListRef()) results.emplace_back(bridge::box(item));
    } else {
      results.emplace_back(bridge::box(value));
    }
  }
  return results;
}

}  // namespace vt
