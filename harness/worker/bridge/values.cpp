#include "harness/worker/bridge/values.h"

#include <ATen/ops/empty.h>
#include <ATen/ops/from_blob.h>

namespace vt {

using bridge::aten;
using bridge::box;

bool Tensor::is_tensor() const { return bridge::unbox(*this).isTensor() && aten(*this).defined(); }

bool Tensor::is_readable() const {
  if (!is_tensor()) return false;
  const at::Tensor& tensor = aten(*this);
  return tensor.is_cpu() && tensor.layout() == at::kStrided && !tensor.is_quantized() &&
         !tensor._is_zerotensor();
}

Ints Tensor::shape() const { return aten(*this).sizes().vec(); }
Ints Tensor::strides() const { return aten(*this).strides().vec(); }
std::int64_t Tensor::storage_offset() const { return aten(*this).storage_offset(); }
DType Tensor::dtype() const { return static_cast<DType>(aten(*this).scalar_type()); }
void* Tensor::data() const { return aten(*this).data_ptr(); }
std::string Tensor::device() const { return c10::DeviceTypeName(aten(*this).device().type(), true); }
bool Tensor::is_lazily_conjugated() const { return aten(*this).is_conj(); }

bool Tensor::is_lazily_negated() const { return aten(*this).is_neg(); }

bool Tensor::requires_grad() const { return is_tensor() && aten(*this).requires_grad(); }

void Tensor::require_grad() const {
  recorder::begin(recording::kRequireGrad, {*this});
  aten(*this).requires_grad_();
  recorder::end();
}

Tensor Tensor::grad() const {
  recorder::begin(recording::kGrad, {*this});
  Tensor gradient(box(aten(*this).grad()));
  recorder::end({gradient});
  return gradient;
}

void Tensor::backward(const Tensor& seed) const {
  libtorch::note_activity("backward after " + libtorch::last_call());
  recorder::begin(recording::kBackward, {*this, seed});
  bridge::translating_errors([&] { aten(*this).backward(aten(seed), /*retain_graph=*/true); });
  recorder::end();
}

Tensor libtorch::allocate(const Ints& shape, DType dtype) {
  return bridge::translating_errors(
      [&] { return Tensor(box(at::empty(shape, static_cast<c10::ScalarType>(dtype)))); });
}

Tensor libtorch::wrap(void* data, const Ints& shape, DType dtype) {
  return Tensor(box(at::from_blob(data, shape, static_cast<c10::ScalarType>(dtype))));
}

}  // namespace vt
