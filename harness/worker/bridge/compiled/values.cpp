#include "harness/worker/bridge/compiled/values.h"

#include <ATen/ops/empty.h>
#include <ATen/ops/from_blob.h>

namespace vt::bridge::compiled {
namespace {

class AtenValues final : public Values {
  Value* allocate(Span<std::int64_t> shape, int dtype) override {
    return box(at::empty(c10::IntArrayRef(shape.data, shape.size), static_cast<c10::ScalarType>(dtype)));
  }

  Value* wrap(void* data, Span<std::int64_t> shape, int dtype) override {
    return box(
        at::from_blob(data, c10::IntArrayRef(shape.data, shape.size), static_cast<c10::ScalarType>(dtype)));
  }

  void release(Value* value) override { delete &unbox(value); }

  bool has(const Value* value, Trait trait) override {
    if (!unbox(value).isTensor() || !aten(value).defined()) return false;
    const at::Tensor& tensor = aten(value);
    switch (trait) {
      case Trait::Tensor: return true;
      case Trait::Readable:
        return tensor.is_cpu() && tensor.layout() == at::kStrided && !tensor.is_quantized() &&
               !tensor._is_zerotensor();
      case Trait::LazilyConjugated: return tensor.is_conj();
      case Trait::LazilyNegated: return tensor.is_neg();
      case Trait::RequiresGrad: return tensor.requires_grad();
    }
    return false;
  }

  Span<std::int64_t> shape(const Value* tensor) override { return span_of(aten(tensor).sizes()); }
  Span<std::int64_t> strides(const Value* tensor) override { return span_of(aten(tensor).strides()); }
  std::int64_t storage_offset(const Value* tensor) override { return aten(tensor).storage_offset(); }
  int dtype(const Value* tensor) override { return static_cast<int>(aten(tensor).scalar_type()); }
  void* data(const Value* tensor) override { return aten(tensor).data_ptr(); }

  const char* device(const Value* tensor) override {
    return texts_.keep_only(c10::DeviceTypeName(aten(tensor).device().type(), true));
  }

  void require_grad(const Value* tensor) override { aten(tensor).requires_grad_(); }
  Value* grad(const Value* tensor) override { return box(aten(tensor).grad()); }

  void backward(const Value* tensor, const Value* seed) override {
    aten(tensor).backward(aten(seed), /*retain_graph=*/true);
  }

  Texts texts_;
};

}  // namespace

// Never destroyed, since a static tensor of the checks may be released last of all.
Values* values() { return new AtenValues; }

}  // namespace vt::bridge::compiled
