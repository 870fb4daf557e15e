#include "harness/worker/bridge/prebuilt/parts.h"
#include "harness/worker/bridge/texts.h"

namespace vt::bridge::prebuilt {
namespace {

Object impl_of(const Value* tensor) {
  const IValue& value = *unbox(tensor);
  if (value.tag != tags.tensor)
    throw Failed{Failure::Kind::General, "expected a tensor, and got another value"};
  return value.object();
}

// An IValue starts with its tensor.
TensorRef ref_to(const Value* tensor) {
  impl_of(tensor);
  return &*unbox(tensor);
}

Argument given(const Value* const& tensor) { return {true, ArgumentKind::Tensor, {&tensor, 1}}; }

class ExportedValues final : public Values {
  Value* allocate(Span<std::int64_t> shape, int dtype) override {
    const std::int64_t number = dtype;
    return box(call_operator(
        "aten::empty", "memory_format",
        {{true, ArgumentKind::Ints, {}, shape}, {true, ArgumentKind::DType, {}, {&number, 1}}}));
  }

  // The storage frees its own memory by another pointer than the one that is changed here.
  Value* wrap(void* data, Span<std::int64_t> shape, int dtype) override {
    Value* tensor = allocate(shape, dtype);
    memory_of(*unbox(tensor)) = static_cast<char*>(data);
    return tensor;
  }

  void release(Value* value) override { delete &unbox(value); }

  bool has(const Value* value, Trait trait) override {
    if ((*unbox(value)).tag != tags.tensor || impl_of(value) == undefined_tensor) return false;
    switch (trait) {
      case Trait::Tensor: return true;
      case Trait::Readable:
        return is_plain_tensor(impl_of(value)) && torch.device(impl_of(value)).type == kCpu &&
               !torch.is_zerotensor(ref_to(value));
      case Trait::LazilyConjugated: return torch.is_conj(ref_to(value));
      case Trait::LazilyNegated: return torch.is_neg(ref_to(value));
      case Trait::RequiresGrad: return torch.requires_grad(impl_of(value));
    }
    return false;
  }

  Span<std::int64_t> shape(const Value* tensor) override { return torch.sizes(impl_of(tensor)); }
  Span<std::int64_t> strides(const Value* tensor) override { return torch.strides(impl_of(tensor)); }
  std::int64_t storage_offset(const Value* tensor) override { return torch.storage_offset(impl_of(tensor)); }
  int dtype(const Value* tensor) override { return torch.result_type(ref_to(tensor), ref_to(tensor)); }

  void* data(const Value* tensor) override {
    const std::int64_t offset = storage_offset(tensor);
    if (storage_of(*unbox(tensor)) == nullptr)
      throw Failed{Failure::Kind::General, "the tensor has no storage"};
    return memory_of(*unbox(tensor)) + (offset == 0 ? 0 : offset * element_size(dtype(tensor)));
  }

  const char* device(const Value* tensor) override {
    return texts_.keep_only(text_of(torch.device_type_name(torch.device(impl_of(tensor)).type, true)));
  }

  void require_grad(const Value* tensor) override { torch.set_requires_grad(impl_of(tensor), true); }

  Value* grad(const Value* tensor) override {
    return box(Held(retained(tensor_value(object_of(torch.grad(impl_of(tensor)))))));
  }

  void backward(const Value* tensor, const Value* seed) override {
    const std::int64_t keep_graph = 1;
    call_operator("aten::_backward", "",
                  {given(tensor),
                   {true, ArgumentKind::Tensors},
                   given(seed),
                   {true, ArgumentKind::Bool, {}, {&keep_graph, 1}}});
  }

  static std::int64_t element_size(int dtype) {
    if (dtype >= std::ssize(kElementSizes))
      beyond_bridge("it does not know the size of dtype " + std::to_string(dtype));
    return kElementSizes.at(dtype);
  }

  Texts texts_;
};

}  // namespace

Values* values() { return new ExportedValues; }

}  // namespace vt::bridge::prebuilt
