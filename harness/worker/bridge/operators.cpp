#include <ATen/core/dispatch/Dispatcher.h>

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
  std::string overloads;
  const std::string stem = name.substr(0, name.find('.'));
  for (const auto& other : operator_names()) {
    if (other.substr(0, other.find('.')) == stem)
      overloads += (overloads.empty() ? "; there is " : ", ") + other;
  }
  throw TorchError(TorchError::Kind::General, "no operator " + name + " is registered" + overloads);
}

c10::IValue as_declared(const Arg& arg, const c10::Argument& declared) {
  switch (arg.kind) {
    case ArgumentKind::None: return {};
    case ArgumentKind::Tensor: return bridge::unbox(arg.tensors[0]);
    case ArgumentKind::Bool: return arg.ints[0] != 0;
    case ArgumentKind::Int:
    case ArgumentKind::DType: return arg.ints[0];
    case ArgumentKind::Real: return arg.reals[0];
    case ArgumentKind::Complex: return c10::complex<double>(arg.reals[0], arg.reals[1]);
    case ArgumentKind::Ints: return arg.ints;
    case ArgumentKind::Reals: return arg.reals;
    case ArgumentKind::Text:
      return declared.name() == "device" ? c10::IValue(c10::Device(arg.text)) : c10::IValue(arg.text);
    case ArgumentKind::Bools:
    case ArgumentKind::Tensors: break;
  }
  c10::TypePtr element = c10::TensorType::get();
  if (arg.kind == ArgumentKind::Bools) element = c10::BoolType::get();
  if (declared.type()->str() == "Tensor?[]") element = c10::OptionalType::create(element);
  c10::impl::GenericList list(element);
  for (const auto& tensor : arg.tensors) list.push_back(bridge::unbox(tensor));
  for (const auto flag : arg.ints) list.push_back(flag != 0);
  return list;
}

const Arg* find_argument(const Args& args, std::size_t position, const std::string& name) {
  if (position < args.size() && args[position].keyword.empty()) return &args[position];
  for (const auto& arg : args) {
    if (name == arg.keyword) return &arg;
  }
  return nullptr;
}

std::vector<c10::IValue> bound_to(const c10::FunctionSchema& schema, const Args& args) {
  std::vector<c10::IValue> stack;
  stack.reserve(schema.arguments().size());
  std::size_t used = 0;
  for (const auto& declared : schema.arguments()) {
    if (const Arg* arg = find_argument(args, stack.size(), declared.name())) {
      stack.push_back(as_declared(*arg, declared));
      ++used;
    } else if (const auto& fallback = declared.default_value()) {
      stack.push_back(*fallback);
    }
  }
  if (used != args.size() || stack.size() != schema.arguments().size()) {
    throw std::invalid_argument("the check's arguments do not fit " + c10::toString(schema));
  }
  return stack;
}

// This runs for every call, so it allocates nothing.
void note_call(const std::string& name, const std::vector<c10::IValue>& stack) {
  thread_local std::string text;
  text.assign(name).push_back('(');
  for (const auto& value : stack) {
    if (!value.isTensor() || !value.toTensor().defined()) continue;
    const auto& tensor = value.toTensor();
    if (text.back() != '(') text += ", ";
    text.append(name_of(static_cast<DType>(tensor.scalar_type()))).push_back('[');
    for (const auto size : tensor.sizes())
      text.append(text.back() == '[' ? "" : ", ").append(std::to_string(size));
    text.push_back(']');
  }
  text.push_back(')');
  last_operator_name = name;
  libtorch::note_activity(text);
}

}  // namespace

void libtorch::record_calls_in(char* activity) { activity_buffer = activity; }

void libtorch::note_activity(const std::string& text) {
  const std::lock_guard<std::mutex> lock(activity_mutex);
  activity_buffer[text.copy(activity_buffer, channel::kActivitySize - 1)] = 0;
}

std::string libtorch::last_call() {
  const std::lock_guard<std::mutex> lock(activity_mutex);
  return activity_buffer;
}

std::string libtorch::last_operator() { return last_operator_name; }

bool has_operator(const std::string& name) { return find_operator(name).has_value(); }

std::vector<std::string> operator_names() {
  std::vector<std::string> names;
  for (const auto& [name, overload] : c10::Dispatcher::singleton().getAllOpNames()) {
    names.push_back(name.rfind("aten::", 0) == 0 ? name.substr(6) : name);
    if (!overload.empty()) names.back() += '.' + overload;
  }
  return names;
}

Signature signature_of(const std::string& name) {
  const auto handle = require_operator(name);
  Signature signature;
  for (const auto& declared : handle.schema().arguments()) {
    const bool is_written = declared.alias_info() != nullptr && declared.alias_info()->isWrite();
    signature.parameters.push_back({declared.name(), declared.type()->str(), declared.kwarg_only(),
                                    declared.default_value().has_value(), is_written});
  }
  for (const auto& result : handle.schema().returns()) signature.returns.push_back(result.type()->str());
  return signature;
}

std::function<void()> prepare_call(const std::string& name, const Args& args) {
  const auto handle = require_operator(name);
  return [handle, bound = bound_to(handle.schema(), args), stack = std::vector<c10::IValue>()]() mutable {
    stack = bound;
    bridge::translating_errors([&] { handle.callBoxed(&stack); });
  };
}

Tensors call(const std::string& name, const Args& args) {
  const auto handle = require_operator(name);
  auto stack = bound_to(handle.schema(), args);
  note_call(name, stack);
  recorder::begin_call(name, args);
  bridge::translating_errors([&] { handle.callBoxed(&stack); });
  Tensors results;
  for (const auto& value : stack) {
    if (value.isTensorList()) {
      for (const auto& item : value.toListRef()) results.emplace_back(bridge::box(item));
    } else {
      results.emplace_back(bridge::box(value));
    }
  }
  recorder::end(results);
  return results;
}

}  // namespace vt
