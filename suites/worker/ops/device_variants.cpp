#include <algorithm>
#include "suites/worker/ops/phrases.h"
#include "suites/worker/ops/variants.h"

namespace vt::ops {
namespace {

using NameParts = std::initializer_list<const char*>;

bool calls(const Node& node, NameParts parts) {
  return (node.kind == Node::Kind::Call && mentions_any(node.name, parts)) ||
         std::any_of(node.children.begin(), node.children.end(),
                     [&](const Node& child) { return calls(child, parts); });
}

bool calls(const Program& program, NameParts parts) {
  return std::any_of(program.results.begin(), program.results.end(),
                     [&](const Node& node) { return calls(node, parts); }) ||
         std::any_of(program.statements.begin(), program.statements.end(),
                     [&](const Statement& statement) { return calls(statement.value, parts); });
}

// Where PyTorch's CUDA code computes with fewer digits than the dtype has.
Limits limits_by_design_on_cuda(const Program& program, DType dtype) {
  // By default cuDNN may multiply in TF32, which has float16's mantissa. cuBLAS may not.
  if (real_part(dtype) == DType::Float32 && calls(program, {"conv", "lstm", "gru", "rnn_"}) &&
      !calls(program, {"_cell"}))
    return limits_of(DType::Float16);
  // Their kernels have 1.0f / 6.0f or sqrtf in every dtype.
  if (dtype == DType::Float64 && calls(program, {"hardswish", "hardsigmoid", "_weight_norm"}))
    return limits_of(DType::Float32);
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
      options.check.empty() && !options.is_users() && !(is_cuda && calls(program, {"attention"}));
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
