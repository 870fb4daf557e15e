#include "suites/worker/ops/overloads.h"

#include <algorithm>
#include <unordered_map>

namespace vt::ops {
namespace {

std::unordered_map<std::string, std::vector<Overload>> overloads_by_name;

const std::vector<Overload>& overloads_of(const std::string& name) {
  if (overloads_by_name.empty()) {
    for (const auto& full : operator_names())
      overloads_by_name[full.substr(0, full.find('.'))].push_back({full, {}});
  }
  auto& overloads = overloads_by_name[name];
  if (overloads.empty() || !overloads[0].signature.parameters.empty()) return overloads;
  std::erase_if(overloads, [](const Overload& overload) { return !has_operator(overload.name); });
  for (auto& overload : overloads) overload.signature = signature_of(overload.name);
  std::sort(overloads.begin(), overloads.end(), [](const Overload& a, const Overload& b) {
    const auto left = a.signature.parameters.size();
    const auto right = b.signature.parameters.size();
    return left != right ? left < right : a.name < b.name;
  });
  return overloads;
}

std::string_view type_of(const Parameter& parameter) {
  std::string_view type = parameter.type;
  if (type.ends_with('?')) type.remove_suffix(1);
  return type == "SymInt" ? "int" : type == "SymInt[]" ? "int[]" : type;
}

const Parameter* parameter_for(const Signature& signature, const Args& args, std::size_t i) {
  const auto& parameters = signature.parameters;
  if (args[i].keyword.empty())
    return i < parameters.size() && !parameters[i].is_keyword_only ? &parameters[i] : nullptr;
  for (const auto& parameter : parameters) {
    if (parameter.name == args[i].keyword) return &parameter;
  }
  return nullptr;
}

bool fits(const Arg& arg, const Parameter& parameter) {
  const std::string_view type = type_of(parameter);
  const bool is_dtype = parameter.name.ends_with("dtype");
  switch (arg.kind) {
    case ArgumentKind::None: return parameter.type.ends_with('?');
    case ArgumentKind::Tensor: return type == "Tensor" || type.starts_with("__torch__");
    case ArgumentKind::Tensors: return type == "Tensor[]" || type == "Tensor?[]";
    case ArgumentKind::Bool: return type == "bool" || type == "Scalar";
    case ArgumentKind::Int: return !is_dtype && (type == "int" || type == "float" || type == "Scalar");
    case ArgumentKind::Real: return type == "float" || type == "Scalar";
    case ArgumentKind::Complex: return type == "Scalar";
    case ArgumentKind::DType: return is_dtype;
    case ArgumentKind::Ints:
      return type == "int[]" || type == "float[]" || (arg.ints.empty() && type == "Tensor[]");
    case ArgumentKind::Reals: return type == "float[]";
    case ArgumentKind::Bools: return type == "bool[]";
    case ArgumentKind::Text: return type == "str" || type == "Device";
  }
  return false;
}

bool takes(const Signature& signature, const Args& args) {
  auto required = std::count_if(signature.parameters.begin(), signature.parameters.end(),
                                [](const Parameter& parameter) { return !parameter.has_default; });
  for (std::size_t i = 0; i < args.size(); ++i) {
    const Parameter* parameter = parameter_for(signature, args, i);
    if (parameter == nullptr || !fits(args[i], *parameter)) return false;
    if (!parameter->has_default) --required;
  }
  return required == 0;
}

void convert(Arg& arg, std::string_view type) {
  if (arg.kind == ArgumentKind::Ints && type == "Tensor[]") arg.kind = ArgumentKind::Tensors;
  if (arg.ints.empty() || !type.starts_with("float")) return;
  arg.kind = type == "float" ? ArgumentKind::Real : ArgumentKind::Reals;
  arg.reals.assign(arg.ints.begin(), arg.ints.end());
  arg.ints.clear();
}

}  // namespace

std::string describe_overloads(const std::string& name) {
  std::string text = "It takes one of:";
  for (const auto& overload : overloads_of(name.substr(0, name.find('.')))) {
    std::string list;
    for (const auto& parameter : overload.signature.parameters)
      list += (list.empty() ? "" : ", ") + parameter.type + ' ' + parameter.name +
              (parameter.has_default ? "=..." : "");
    text += "\n  (" + list + ')';
  }
  return text;
}

void forget_overloads() { overloads_by_name.clear(); }

const Overload& choose_overload(const std::string& name, Args& args) {
  const std::string plain_name = name.substr(0, name.find('.'));
  const auto& candidates = overloads_of(plain_name);
  if (candidates.empty()) throw NoSuchOperator("there is no operator " + name);
  const bool is_spelt_out = name.find('.') != std::string::npos;
  for (const auto& overload : candidates) {
    if ((is_spelt_out && overload.name != name) || !takes(overload.signature, args)) continue;
    for (std::size_t i = 0; i < args.size(); ++i)
      convert(args[i], type_of(*parameter_for(overload.signature, args, i)));
    return overload;
  }
  throw NoSuchOperator("no overload of " + name + " takes these arguments");
}

}  // namespace vt::ops
