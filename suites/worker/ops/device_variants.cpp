#include <algorithm>
#include "suites/worker/ops/phrases.h"
#include "suites/worker/ops/variants.h"

namespace vt::ops {
namespace {

using IsNamed = bool (*)(const std::string&);

bool may_call_cudnn(const std::string& name) {
  return name.starts_with("conv") || name == "_convolution" || name == "lstm" || name == "gru" ||
         name == "rnn_tanh" || name == "rnn_relu";
}

// Their kernels have 1.0f / 6.0f or sqrtf in every dtype.
bool has_float32_step(const std::string& name) {
  return mentions_any(name, {"hardswish", "hardsigmoid", "_weight_norm"});
}

bool is_attention(const std::string& name) { return mentions_any(name, {"attention"}); }

bool calls(const Node& node, IsNamed is_named) {
  return (node.kind == Node::Kind::Call && is_named(node.name)) ||
         std::any_of(node.children.begin(), node.children.end(),
                     [&](const Node& child) { return calls(child, is_named); });
}

bool calls(const Program& program, IsNamed is_named) {
  return std::any_of(program.results.begin(), program.results.end(),
                     [&](const Node& node) { return calls(node, is_named); }) ||
         std::any_of(program.statements.begin(), program.statements.end(),
                     [&](const Statement& statement) { return calls(statement.value, is_named); });
}

// Where PyTorch's CUDA code computes with fewer digits than the dtype has.
Limits limits_by_design_on_cuda(const Program& program, DType dtype) {
  // By default cuDNN may multiply in TF32, which has float16's mantissa. cuBLAS may not.
  if (real_part(dtype) == DType::Float32 && calls(program, may_call_cudnn)) return limits_of(DType::Float16);
  if (dtype == DType::Float64 && calls(program, has_float32_step)) return limits_of(DType::Float32);
  return {};
}

}  // namespace

std::vector<Variant> variants_on_device(const cases::Options& options, const Program& program,
                                        const Family& family, const std::string& device) {
  const bool is_cuda = device == "cuda";
  const bool is_elementwise = program.is_elementwise();
  // CUDA's fused attention takes its inputs to be aligned, and else spoils the context
  // (pytorch/pytorch#183484).
  const bool has_offset =
      options.check.empty() && !options.is_users() && !(is_cuda && calls(program, is_attention));
  // No fused attention takes float64 either.
  const bool lacks_doubles = device == "mps" || !options.attention.empty();
  std::vector<Variant> variants{{family[0]}};
  for (const DType dtype : family) {
    if (lacks_doubles && real_part(dtype) == DType::Float64) continue;
    const auto add = [&](Layout layout) {
      variants.push_back({.dtype = dtype,
                          .layout = layout,
                          .device = device,
                          .limits_by_design = is_cuda ? limits_by_design_on_cuda(program, dtype) : Limits()});
    };
    add(Layout::Contiguous);
    if (dtype == DType::Float32 && has_offset) add(Layout::Offset);
    if (is_elementwise || options.is_strided) add(Layout::Strided);
    if (options.is_channels_last) add(Layout::ChannelsLast);
    if (is_elementwise) add(Layout::InPlace);
  }
  return variants;
}

}  // namespace vt::ops
