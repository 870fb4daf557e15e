#include "harness/worker/bridge/connection.h"
#include "harness/worker/recorder/recorder.h"

namespace vt::libtorch {

std::vector<char> save(const Tensor& tensor) {
  note_activity("pickle_save");
  recorder::note_opaque("saving a tensor");
  const auto bytes = ask(bridge::connected().jit, &bridge::Jit::save, bridge::value_of(tensor));
  return {bytes.begin(), bytes.end()};
}

Tensor load(const std::vector<char>& bytes) {
  note_activity("pickle_load");
  recorder::note_opaque("loading a tensor");
  Tensor loaded = bridge::adopt(ask(bridge::connected().jit, &bridge::Jit::load, bridge::span_of(bytes)));
  recorder::end({loaded});
  return loaded;
}

Tensor run_script(const std::string& source, const Tensors& inputs) {
  note_activity("TorchScript");
  recorder::note_opaque("TorchScript");
  const auto values = bridge::values_of(inputs);
  Tensor result = bridge::adopt(
      ask(bridge::connected().jit, &bridge::Jit::run_script, source.c_str(), bridge::span_of(values)));
  recorder::end({result});
  return result;
}

}  // namespace vt::libtorch
