#include "harness/worker/bridge/connection.h"
#include "harness/worker/recorder/profiler.h"
#include "harness/worker/recorder/recorder.h"

namespace vt {
namespace {

using bridge::Trait;
using bridge::Values;

template <typename Function, typename... Arguments>
auto ask_about(const Tensor& tensor, Function function, Arguments... arguments) {
  return bridge::ask(bridge::connected().values, function, bridge::value_of(tensor), arguments...);
}

Ints ints_of(bridge::Span<std::int64_t> numbers) { return {numbers.begin(), numbers.end()}; }

}  // namespace

bool Tensor::is_tensor() const { return ask_about(*this, &Values::has, Trait::Tensor); }
bool Tensor::is_readable() const { return ask_about(*this, &Values::has, Trait::Readable); }
bool Tensor::is_lazily_conjugated() const { return ask_about(*this, &Values::has, Trait::LazilyConjugated); }
bool Tensor::is_lazily_negated() const { return ask_about(*this, &Values::has, Trait::LazilyNegated); }
bool Tensor::requires_grad() const { return ask_about(*this, &Values::has, Trait::RequiresGrad); }
Ints Tensor::shape() const { return ints_of(ask_about(*this, &Values::shape)); }
Ints Tensor::strides() const { return ints_of(ask_about(*this, &Values::strides)); }
std::int64_t Tensor::storage_offset() const { return ask_about(*this, &Values::storage_offset); }
DType Tensor::dtype() const { return static_cast<DType>(ask_about(*this, &Values::dtype)); }
void* Tensor::data() const { return ask_about(*this, &Values::data); }
std::string Tensor::device() const { return ask_about(*this, &Values::device); }

void Tensor::require_grad() const {
  recorder::begin(recording::kRequireGrad, {*this});
  ask_about(*this, &Values::require_grad);
  recorder::end();
}

Tensor Tensor::grad() const {
  recorder::begin(recording::kGrad, {*this});
  Tensor gradient = bridge::adopt(ask_about(*this, &Values::grad));
  recorder::end({gradient});
  return gradient;
}

void Tensor::backward(const Tensor& seed) const {
  libtorch::note_activity("backward after " + libtorch::last_call());
  recorder::begin(recording::kBackward, {*this, seed});
  profiler::run_call([&] { ask_about(*this, &Values::backward, bridge::value_of(seed)); });
  recorder::end();
}

Tensor libtorch::allocate(const Ints& shape, DType dtype) {
  return bridge::adopt(
      ask(bridge::connected().values, &Values::allocate, bridge::span_of(shape), static_cast<int>(dtype)));
}

Tensor libtorch::wrap(void* data, const Ints& shape, DType dtype) {
  return bridge::adopt(
      ask(bridge::connected().values, &Values::wrap, data, bridge::span_of(shape), static_cast<int>(dtype)));
}

}  // namespace vt
