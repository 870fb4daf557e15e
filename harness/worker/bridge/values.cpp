#include "harness/worker/bridge/values.h"

#include <ATen/ops/empty.h>
#include <ATen/ops/from_blob.h>

namespace vt {

using bridge::aten;
using bridge::box;

Ints Tensor::shape() const { return aten(*this).sizes().vec(); }
Ints Tensor::strides() const { return aten(*this).strides().vec(); }
DType Tensor::dtype() const { return static_cast<DType>(aten(*this).scalar_type()); }
void* Tensor::data() const { return aten(*this).data_ptr(); }
std::string Tensor::device() const { return c10::DeviceTypeName(aten(*this).device().type(), true); }
bool Tensor::is_lazily_conjugated() const { return aten(*this).is_conj(); }

void Tensor::require_grad() const { aten(*this).requires_grad_(); }
Tensor Tensor::grad() const { return Tensor(box(aten(*this).grad())); }
void Tensor::backward(const Tensor& seed) const {
  libtorch::note_activity("backward after " + libtorch::last_call());
  bridge::translating_errors([&] { aten(*this).backward(aten(seed)); });
}

Arg::Arg(None /*none*/) : ivalue(box({})) {}
Arg::Arg(const Tensor& tensor) : ivalue(box(bridge::unbox(tensor))) {}
Arg::Arg(bool flag) : ivalue(box(flag)) {}
Arg::Arg(int number) : ivalue(box(number)) {}
Arg::Arg(std::int64_t number) : ivalue(box(number)) {}
Arg::Arg(double number) : ivalue(box(number)) {}
Arg::Arg(double real, double imaginary) : ivalue(box(c10::complex<double>(real, imaginary))) {}
Arg::Arg(DType dtype) : Arg(static_cast<int>(dtype)) {}
Arg::Arg(const Ints& numbers) : ivalue(box(numbers)) {}
Arg::Arg(const char* text) : ivalue(box(text)) {}
Arg::Arg(const Tensors& tensors) {
  c10::List<at::Tensor> list;
  for (const auto& tensor : tensors) list.push_back(aten(tensor));
  ivalue = box(list);
}

Arg named(const char* keyword, Arg arg) {
  arg.keyword = keyword;
  return arg;
}

Tensor libtorch::allocate(const Ints& shape, DType dtype) {
  return bridge::translating_errors(
      [&] { return Tensor(box(at::empty(shape, static_cast<c10::ScalarType>(dtype)))); });
}

Tensor libtorch::wrap(void* data, const Ints& shape, DType dtype) {
  return Tensor(box(at::from_blob(data, shape, static_cast<c10::ScalarType>(dtype))));
}

}  // namespace vt
