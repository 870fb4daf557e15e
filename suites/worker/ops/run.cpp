#include "suites/worker/ops/run.h"

#include <algorithm>
#include <array>
#include "harness/worker/reference/array.h"
#include "suites/worker/ops/overloads.h"

namespace vt::ops {

std::string Variant::name() const {
  static const std::array<const char*, 8> layouts{"",          "offset ", "strided ", "channels-last ",
                                                  "in-place ", "0-dim ",  "two-row ", "strided "};
  return layouts.at(static_cast<std::size_t>(layout)) + name_of(dtype) +
         (threads > 1 ? " on " + std::to_string(threads) + " threads" : "") +
         (device.empty() ? "" : " on " + device);
}

Run::Run(const Program& program, Inputs& inputs, Variant variant, bool with_gradients)
    : program_(program), inputs_(inputs), variant_(std::move(variant)) {
  for (std::size_t i = 0; i < program.inputs.size(); ++i) {
    const InputSpec& spec = program.inputs[i];
    DType dtype = spec.dtype.value_or(spec.is_real_part ? real_part(variant_.dtype) : variant_.dtype);
    if (variant_.is_added && !is_integer(dtype))
      dtype = is_complex(dtype) ? DType::Complex128 : DType::Float64;
    const Drawn& drawn = inputs.arguments[i];
    arguments_.push_back(make_tensor(shape_in(variant_.layout, drawn.shape), drawn.values, dtype,
                                     variant_.layout, variant_.device));
    if (with_gradients && spec.has_gradient && drawn.is_continuous) arguments_.back().require_grad();
  }
}

Outputs Run::forward() {
  for (const auto& [variable, value] : program_.statements)
    variables_.insert_or_assign(variable, evaluate(value));
  results_ = evaluate_all(program_.results);
  return read(results_);
}

Outputs Run::other_side() { return read(evaluate_all(program_.same_as)); }

Outputs Run::backward() {
  bool has_gradient = false;
  inputs_.result_gradients.resize(std::max(results_.size(), inputs_.result_gradients.size()));
  for (std::size_t i = 0; i < results_.size(); ++i) {
    const Tensor& result = results_[i];
    if (!result.requires_grad()) continue;
    const Ints shape = result.shape();
    const auto count = static_cast<std::size_t>(element_count(shape) * (is_complex(result.dtype()) ? 2 : 1));
    Reals& flowing_in = inputs_.result_gradients[i];
    if (flowing_in.size() < count)
      flowing_in = inputs_.is_exact ? draw_signs(count) : draw_short(count, count == 1 ? 0.5 : -2, 2);
    repeat_if_asked(flowing_in);
    result.backward(make_tensor(shape, flowing_in, result.dtype(), variant_.layout, variant_.device));
    has_gradient = true;
  }
  Tensors gradients;
  for (const auto& argument : has_gradient ? arguments_ : Tensors()) gradients.push_back(argument.grad());
  return read(gradients);
}

BoundCall Run::subject() {
  BoundCall bound;
  subject_ = &bound;
  for (const auto& [variable, value] : program_.statements)
    variables_.insert_or_assign(variable, evaluate(value));
  evaluate_all(program_.results);
  subject_ = nullptr;
  if (!bound.run) throw std::invalid_argument("it calls no operator");
  return bound;
}

Tensors Run::evaluate_all(const std::vector<Node>& nodes) {
  Tensors all;
  for (const auto& node : nodes) {
    for (auto& tensor : evaluate(node).tensors) all.push_back(std::move(tensor));
  }
  return all;
}

Arg Run::evaluate(const Node& node) {
  switch (node.kind) {
    case Node::Kind::CaseDType: return variant_.dtype;
    case Node::Kind::Input: return arguments_[node.input];
    case Node::Kind::Variable: return variables_.at(node.name);
    case Node::Kind::List: return evaluate_list(node);
    case Node::Kind::Call: return evaluate_call(node);
    case Node::Kind::Constant: break;
  }
  return node.constant;
}

Arg Run::evaluate_list(const Node& node) {
  Arg list{Ints()};
  for (const auto& child : node.children) {
    const Arg item = evaluate(child);
    list.tensors.insert(list.tensors.end(), item.tensors.begin(), item.tensors.end());
    list.ints.insert(list.ints.end(), item.ints.begin(), item.ints.end());
    list.reals.insert(list.reals.end(), item.reals.begin(), item.reals.end());
    // In a list of indices, an undefined tensor stands for None.
    if (item.kind == ArgumentKind::None)
      list.tensors.push_back(libtorch::allocate({}, DType::Float32).grad());
    if (item.kind == ArgumentKind::Bool) list.kind = ArgumentKind::Bools;
  }
  if (!list.tensors.empty()) list.kind = ArgumentKind::Tensors;
  if (!list.reals.empty()) list.kind = ArgumentKind::Reals;
  return list;
}

Arg Run::evaluate_call(const Node& node) {
  Args args;
  args.reserve(node.children.size());
  for (const auto& child : node.children) args.emplace_back(evaluate(child)).keyword = child.keyword;
  // Takes one of a variable's several tensors.
  if (node.name == "part") return args.at(0).tensors.at(args.at(1).ints.at(0));
  Tensors results = call_operator(node, args);
  if (node.result_count == 1) return results.at(node.first_result);
  if (node.result_count > 1) results.resize(std::min(node.result_count, results.size()));
  return results.size() == 1 ? Arg(results[0]) : Arg(results);
}

Tensors Run::call_operator(const Node& node, Args& args) {
  if (node.is_subject && variant_.layout == Layout::InPlace) try {
      return call(choose_overload(node.name + '_', args).name, args);
    } catch (const NoSuchOperator&) {
      throw NoInPlaceForm();
    }
  const Overload& overload = choose_overload(node.name, args);
  const auto& parameters = overload.signature.parameters;
  const auto is_device = [](const Parameter& parameter) { return parameter.name == "device"; };
  if (!variant_.device.empty() && std::any_of(parameters.begin(), parameters.end(), is_device))
    args.push_back(named("device", variant_.device.c_str()));
  if (node.is_subject && subject_ != nullptr) {
    subject_->run = prepare_call(overload.name, args);
    for (std::size_t i = 0; i < args.size() && args[i].keyword.empty(); ++i) {
      if (parameters[i].is_written)
        subject_->written.insert(subject_->written.end(), args[i].tensors.begin(), args[i].tensors.end());
    }
  }
  return call(overload.name, args);
}

Outputs Run::read(const Tensors& tensors) const {
  Outputs outputs;
  for (const auto& tensor : tensors) {
    const bool is_copied = !variant_.device.empty() && tensor.is_tensor();
    Output& output =
        outputs.emplace_back(Output{is_copied ? op("_to_copy", tensor, named("device", "cpu")) : tensor, {}});
    if (output.tensor.is_readable()) output.numbers = numbers_of(output.tensor);
  }
  return outputs;
}

}  // namespace vt::ops
