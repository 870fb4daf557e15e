#include <algorithm>
#include <mutex>
#include <unordered_map>

#include "harness/protocol/channel.h"
#include "harness/worker/bridge/connection.h"
#include "harness/worker/recorder/profiler.h"
#include "harness/worker/recorder/recorder.h"
#include "harness/worker/reference/dtype.h"

namespace vt {
namespace {

using bridge::ask;
using bridge::Call;
using bridge::Operator;

char* activity_buffer = nullptr;
std::mutex activity_mutex;
thread_local std::string last_operator_name;

Operator* find_operator(const std::string& name) {
  static std::mutex mutex;
  static std::unordered_map<std::string, Operator*> known;
  const std::lock_guard lock(mutex);
  Operator*& found = known[name];
  if (found != nullptr) return found;
  const std::string full = name.find("::") == std::string::npos ? "aten::" + name : name;
  const auto dot = full.find('.');
  const std::string stem = full.substr(0, dot);
  const std::string overload = dot == std::string::npos ? "" : full.substr(dot + 1);
  return found = ask(bridge::connected().operators, &bridge::Operators::find, stem.c_str(), overload.c_str());
}

Operator* require_operator(const std::string& name) {
  if (Operator* found = find_operator(name)) return found;
  std::string overloads;
  const std::string stem = name.substr(0, name.find('.'));
  for (const auto& other : operator_names()) {
    if (other.substr(0, other.find('.')) == stem)
      overloads += (overloads.empty() ? "; there is " : ", ") + other;
  }
  throw TorchError(TorchError::Kind::General, "no operator " + name + " is registered" + overloads);
}

const Arg* find_argument(const Args& args, std::size_t position, const char* name) {
  if (position < args.size() && args[position].keyword.empty()) return &args[position];
  for (const auto& arg : args) {
    if (name == arg.keyword) return &arg;
  }
  return nullptr;
}

// One for each parameter, or null for its default.
std::vector<const Arg*> in_order_of(Operator* callee, const Args& args) {
  const auto parameters = ask(callee, &Operator::parameters);
  std::vector<const Arg*> ordered;
  ordered.reserve(parameters.size);
  std::size_t used = 0;
  for (const auto& parameter : parameters) {
    const Arg* arg = find_argument(args, ordered.size(), parameter.name);
    if (arg != nullptr) ++used;
    if (arg != nullptr || parameter.has_default) ordered.push_back(arg);
  }
  if (used != args.size() || ordered.size() != parameters.size)
    throw std::invalid_argument(std::string("the check's arguments do not fit ") +
                                ask(callee, &Operator::schema));
  return ordered;
}

std::shared_ptr<Call> bound_call(Operator* callee, const std::vector<const Arg*>& ordered) {
  std::vector<bridge::Argument> arguments(ordered.size());
  std::vector<std::vector<const bridge::Value*>> values(ordered.size());
  for (std::size_t i = 0; i < ordered.size(); ++i) {
    const Arg* arg = ordered[i];
    if (arg == nullptr) continue;
    values[i] = bridge::values_of(arg->tensors);
    arguments[i] = {true,
                    arg->kind,
                    bridge::span_of(values[i]),
                    bridge::span_of(arg->ints),
                    bridge::span_of(arg->reals),
                    arg->text.c_str()};
  }
  return {ask(callee, &Operator::bind, bridge::span_of(arguments)), [](Call* call) { call->release(); }};
}

// This runs for every call, so it allocates nothing.
void note_call(const std::string& name, const std::vector<const Arg*>& ordered) {
  thread_local std::string text;
  text.assign(name).push_back('(');
  for (const Arg* arg : ordered) {
    if (arg == nullptr || arg->kind != ArgumentKind::Tensor || !arg->tensors[0].is_tensor()) continue;
    const Tensor& tensor = arg->tensors[0];
    if (text.back() != '(') text += ", ";
    text.append(name_of(tensor.dtype())).push_back('[');
    for (const auto size : ask(bridge::connected().values, &bridge::Values::shape, bridge::value_of(tensor)))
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

bool has_operator(const std::string& name) { return find_operator(name) != nullptr; }

std::vector<std::string> operator_names() {
  std::vector<std::string> names;
  for (const std::string_view name : ask(bridge::connected().operators, &bridge::Operators::names))
    names.emplace_back(name.starts_with("aten::") ? name.substr(6) : name);
  return names;
}

Signature signature_of(const std::string& name) {
  Operator* callee = require_operator(name);
  Signature signature;
  for (const auto& declared : ask(callee, &Operator::parameters)) {
    signature.parameters.push_back(
        {declared.name, declared.type, declared.is_keyword_only, declared.has_default, declared.is_written});
  }
  for (const char* type : ask(callee, &Operator::returns)) signature.returns.emplace_back(type);
  return signature;
}

std::function<void()> prepare_call(const std::string& name, const Args& args) {
  Operator* callee = require_operator(name);
  return [bound = bound_call(callee, in_order_of(callee, args))] { ask(bound.get(), &Call::run); };
}

Tensors call(const std::string& name, const Args& args) {
  Operator* callee = require_operator(name);
  const auto ordered = in_order_of(callee, args);
  const auto bound = bound_call(callee, ordered);
  note_call(name, ordered);
  recorder::begin_call(name, args);
  profiler::run_call([&] { ask(bound.get(), &Call::run); });
  Tensors results;
  for (bridge::Value* value : ask(bound.get(), &Call::results)) results.push_back(bridge::adopt(value));
  recorder::end(results);
  return results;
}

}  // namespace vt
