#include <torch/csrc/jit/api/compilation_unit.h>
#include <torch/csrc/jit/serialization/pickle.h>

#include "harness/worker/bridge/values.h"

namespace vt::libtorch {

std::vector<char> save(const Tensor& tensor) {
  note_activity("pickle_save");
  return bridge::translating_errors([&] { return torch::jit::pickle_save(bridge::unbox(tensor)); });
}

Tensor load(const std::vector<char>& bytes) {
  note_activity("pickle_load");
  return bridge::translating_errors([&] { return Tensor(bridge::box(torch::jit::pickle_load(bytes))); });
}

Tensor run_script(const std::string& source, const std::string& function, const Tensors& inputs) {
  note_activity("TorchScript");
  return bridge::translating_errors([&] {
    const torch::jit::CompilationUnit unit(source);
    std::vector<c10::IValue> stack;
    for (const auto& input : inputs) stack.push_back(bridge::unbox(input));
    unit.get_function(function).run(stack);
    return Tensor(bridge::box(stack.at(0)));
  });
}

}  // namespace vt::libtorch
