#include <memory>
#include <unordered_map>

#include "harness/worker/bridge/prebuilt/arguments.h"
#include "harness/worker/bridge/prebuilt/parts.h"
#include "harness/worker/bridge/prebuilt/schema.h"
#include "harness/worker/bridge/texts.h"

namespace vt::bridge::prebuilt {
namespace {

std::string full_name(const std::string& name, const std::string& overload) {
  return overload.empty() ? name : name + '.' + overload;
}

std::optional<OperatorHandle> find_handle(const char* name, const char* overload) {
  const auto found = torch.find_schema(torch.dispatcher(), OperatorName(name, overload).lent());
  const OperatorHandle* handle = handle_in(found.object);
  return handle != nullptr ? std::optional(*handle) : std::nullopt;
}

class NamedOperator final : public Operator {
 public:
  NamedOperator(std::string name, std::string overload, const OperatorHandle& handle)
      : name_(std::move(name)),
        overload_(std::move(overload)),
        handle_(handle),
        text_(line_after(text_of(torch.dump_state(handle.entry)), "schema: ")) {
    const auto parsed = parse_schema(text_);
    if (!parsed) beyond_bridge("it cannot read the schema of " + full_name(name_, overload_) + ": " + text_);
    schema_ = *parsed;
    for (const auto& declared : schema_.parameters) {
      parameters_.push_back({declared.name.c_str(), declared.type.c_str(), declared.is_keyword_only,
                             declared.default_text.has_value(), declared.is_written});
    }
    for (const auto& declared : schema_.returns) returns_.push_back(declared.type.c_str());
    defaults_.resize(parameters_.size());
  }

  const char* schema() override { return text_.c_str(); }
  Span<Parameter> parameters() override { return span_of(parameters_); }
  Span<const char*> returns() override { return span_of(returns_); }
  Call* bind(Span<Argument> arguments) override;

  void run_on(Stack* stack) const {
    kIsMicrosoftAbi ? torch.call_boxed(&handle_, stack) : (*operation_)(*stack);
  }

 private:
  const Held& default_of(std::size_t index) {
    if (defaults_[index]) return *defaults_[index];
    const Declaration& declared = schema_.parameters[index];
    const auto literal = parse_default(declared);
    if (!literal) beyond_bridge("it cannot read the default of " + declared.name + " in " + text_);
    const Argument argument{
        true, literal->kind, {}, span_of(literal->ints), span_of(literal->reals), literal->text.c_str()};
    return defaults_[index].emplace(as_declared(argument, declared.name, declared.type));
  }

  void find_operation() {
    const void* jit_operator = torch.find_jit_operator(OperatorName(name_, overload_).lent()).object[0];
    operation_ = jit_operator != nullptr ? operation_in(jit_operator, handle_) : nullptr;
    if (operation_ == nullptr)
      beyond_bridge("it finds no function that calls " + full_name(name_, overload_));
  }

  std::string name_;
  std::string overload_;
  OperatorHandle handle_;
  std::string text_;
  Schema schema_;
  std::vector<Parameter> parameters_;
  std::vector<const char*> returns_;
  std::vector<std::optional<Held>> defaults_;
  const Operation* operation_ = nullptr;
};

class BoundCall final : public Call {
 public:
  BoundCall(NamedOperator& callee, std::vector<Held> bound) : callee_(callee), bound_(std::move(bound)) {}

 private:
  void run() override { callee_.run_on(stack_.refill(bound_)); }

  Span<Value*> results() override {
    results_.clear();
    const auto types = callee_.returns();
    for (std::size_t i = 0; i < (*stack_).size(); ++i) {
      IValue* value = (*stack_).begin() + i;
      const std::string_view type = i < types.size ? types[i] : "";
      const bool is_list = (type == "Tensor[]" || type == "Tensor[]?") && value->tag != tags.none;
      for (const auto& item : is_list ? items_of(*value) : Vector<IValue>{value, value + 1})
        results_.push_back(box(Held(retained(item))));
    }
    return span_of(results_);
  }

  void release() override { delete this; }

  NamedOperator& callee_;
  std::vector<Held> bound_;
  HeldStack stack_;
  std::vector<Value*> results_;
};

Call* NamedOperator::bind(Span<Argument> arguments) {
  if (!kIsMicrosoftAbi && operation_ == nullptr) find_operation();
  std::vector<Held> bound;
  bound.reserve(arguments.size);
  for (const auto& declared : schema_.parameters) {
    const Argument& argument = arguments[bound.size()];
    bound.push_back(argument.is_given ? as_declared(argument, declared.name, declared.type)
                                      : default_of(bound.size()));
  }
  return new BoundCall(*this, std::move(bound));
}

std::vector<std::string> all_names() {
  const Vector<char> bytes = torch.all_operator_names(torch.dispatcher()).object;
  std::vector<std::string> names;
  for (const char* name = bytes.begin(); name < bytes.end(); name += 2 * size_of_string())
    names.push_back(full_name(take_string(name), take_string(name + size_of_string())));
  bytes.free();
  return names;
}

class NamedOperators final : public Operators {
  Span<const char*> names() override { return texts_.keep_only(all_names()); }

  Operator* find(const char* name, const char* overload) override {
    const auto handle = find_handle(name, overload);
    return handle ? new NamedOperator(name, overload, *handle) : nullptr;
  }

  Texts texts_;
};

}  // namespace

Operators* operators() {
  static Operators* const all = new NamedOperators;
  return all;
}

std::string state_of(const char* name, const char* overload) {
  const auto handle = find_handle(name, overload);
  return handle ? text_of(torch.dump_state(handle->entry)) : "";
}

Held call_operator(const char* name, const char* overload, std::vector<Argument> arguments) {
  static auto& known = *new std::unordered_map<std::string, Operator*>;
  Operator*& callee = known[full_name(name, overload)];
  if (callee == nullptr) callee = operators()->find(name, overload);
  if (callee == nullptr)
    throw Failed{Failure::Kind::General, "no operator " + full_name(name, overload) + " is registered"};
  arguments.resize(callee->parameters().size);
  const auto release = [](Call* call) { call->release(); };
  const std::unique_ptr<Call, decltype(release)> call(callee->bind(span_of(arguments)), release);
  call->run();
  const auto results = call->results();
  Held first = results.size > 0 ? unbox(results[0]) : Held();
  for (Value* result : results) delete &unbox(result);
  return first;
}

}  // namespace vt::bridge::prebuilt
