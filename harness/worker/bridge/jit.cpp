#include <torch/csrc/jit/api/compilation_unit.h>
#include <torch/csrc/jit/serialization/pickle.h>

#include "harness/worker/bridge/values.h"

namespace vt::libtorch {

std::vector<char> save(const Tensor& tensor) {
  note_activity("pickle_save");
  recorder::note_opaque("saving a tensor");
  return bridge::translating_errors([&] { return torch::jit::pickle_save(bridge::unbox(tensor)); });
}

Tensor load(const std::vector<char>& bytes) {
  note_activity("pickle_load");
  recorder::note_opaque("loading a tensor");
  Tensor loaded(bridge::translating_errors([&] { return bridge::box(torch::jit::pickle_load(bytes)); }));
  recorder::end({loaded});
  return loaded;
}

Tensor run_script(const std::string& source, const std::string& function, const Tensors& inputs) {
  note_activity("TorchScript");
  recorder::note_opaque("TorchScript");
  Tensor result = bridge::translating_errors([&] {
    const torch::jit::CompilationUnit unit(source);
    std::vector<c10::IValue> stack;
    for (const auto& input : inputs) stack.push_back(bridge::unbox(input));
    unit.get_function(function).run(stack);
    return Tensor(bridge::box(stack.at(0)));
  });
  recorder::end({result});
  return result;
}

}  // namespace vt::libtorch
