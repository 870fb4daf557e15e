#include <ATen/core/dispatch/Dispatcher.h>

#include "harness/worker/bridge/compiled/values.h"

namespace vt::bridge::compiled {
namespace {

c10::IValue as_declared(const Argument& argument, const c10::Argument& declared) {
  if (!argument.is_given) return declared.default_value().value();
  switch (argument.kind) {
    case ArgumentKind::None: return {};
    case ArgumentKind::Tensor: return unbox(argument.values[0]);
    case ArgumentKind::Bool: return argument.ints[0] != 0;
    case ArgumentKind::Int:
    case ArgumentKind::DType: return argument.ints[0];
    case ArgumentKind::Real: return argument.reals[0];
    case ArgumentKind::Complex: return c10::complex<double>(argument.reals[0], argument.reals[1]);
    case ArgumentKind::Text:
      return declared.name() == "device" ? c10::IValue(c10::Device(std::string(argument.text)))
                                         : c10::IValue(std::string(argument.text));
    default: break;
  }
  c10::TypePtr element = c10::TensorType::get();
  if (argument.kind == ArgumentKind::Bools) element = c10::BoolType::get();
  if (argument.kind == ArgumentKind::Ints) element = c10::IntType::get();
  if (argument.kind == ArgumentKind::Reals) element = c10::FloatType::get();
  if (argument.kind == ArgumentKind::Tensors && declared.type()->str() == "Tensor?[]")
    element = c10::OptionalType::create(element);
  c10::impl::GenericList list(element);
  for (const Value* tensor : argument.values) list.push_back(unbox(tensor));
  for (const double real : argument.reals) list.push_back(real);
  for (const auto number : argument.ints)
    list.push_back(argument.kind == ArgumentKind::Bools ? c10::IValue(number != 0) : c10::IValue(number));
  return list;
}

class BoxedCall final : public Call {
 public:
  BoxedCall(const c10::OperatorHandle& handle, std::vector<c10::IValue> bound)
      : handle_(handle), bound_(std::move(bound)) {}

 private:
  void run() override {
    stack_ = bound_;
    handle_.callBoxed(&stack_);
  }

  Span<Value*> results() override {
    results_.clear();
    for (const auto& value : stack_) {
      for (const auto& item :
           value.isTensorList() ? value.toListRef() : c10::ArrayRef<c10::IValue>(&value, 1))
        results_.push_back(box(item));
    }
    return span_of(results_);
  }

  void release() override { delete this; }

  c10::OperatorHandle handle_;
  std::vector<c10::IValue> bound_;
  std::vector<c10::IValue> stack_;
  std::vector<Value*> results_;
};

class DispatchedOperator final : public Operator {
 public:
  explicit DispatchedOperator(const c10::OperatorHandle& handle) : handle_(handle) {
    for (const auto& declared : handle.schema().arguments()) {
      const bool is_written = declared.alias_info() != nullptr && declared.alias_info()->isWrite();
      parameters_.push_back({declared.name().c_str(), texts_.keep(declared.type()->str()),
                             declared.kwarg_only(), declared.default_value().has_value(), is_written});
    }
    for (const auto& result : handle.schema().returns())
      returns_.push_back(texts_.keep(result.type()->str()));
  }

 private:
  const char* schema() override { return texts_.keep(c10::toString(handle_.schema())); }
  Span<Parameter> parameters() override { return span_of(parameters_); }
  Span<const char*> returns() override { return span_of(returns_); }

  Call* bind(Span<Argument> arguments) override {
    std::vector<c10::IValue> bound;
    bound.reserve(arguments.size);
    for (const auto& declared : handle_.schema().arguments())
      bound.push_back(as_declared(arguments[bound.size()], declared));
    return new BoxedCall(handle_, std::move(bound));
  }

  c10::OperatorHandle handle_;
  Texts texts_;
  std::vector<Parameter> parameters_;
  std::vector<const char*> returns_;
};

class DispatchedOperators final : public Operators {
  Span<const char*> names() override {
    std::vector<std::string> all;
    for (const auto& [name, overload] : c10::Dispatcher::singleton().getAllOpNames())
      all.push_back(overload.empty() ? name : name + '.' + overload);
    return texts_.keep_only(std::move(all));
  }

  Operator* find(const char* name, const char* overload) override {
    const auto handle = c10::Dispatcher::singleton().findSchema({name, overload});
    return handle ? new DispatchedOperator(*handle) : nullptr;
  }

  Texts texts_;
};

}  // namespace

Operators* operators() { return new DispatchedOperators; }

}  // namespace vt::bridge::compiled
