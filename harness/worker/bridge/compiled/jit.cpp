#include <torch/csrc/jit/api/compilation_unit.h>

#include "harness/worker/bridge/compiled/values.h"

// Their header, pickle.h, brings in all of TorchScript's front end.
namespace torch::jit {
TORCH_API std::vector<char> pickle_save(const c10::IValue& ivalue);
TORCH_API c10::IValue pickle_load(const std::vector<char>& data);
}  // namespace torch::jit

namespace vt::bridge::compiled {
namespace {

class TorchJit final : public Jit {
  Span<char> save(const Value* value) override {
    saved_ = torch::jit::pickle_save(unbox(value));
    return span_of(saved_);
  }

  Value* load(Span<char> bytes) override {
    return box(torch::jit::pickle_load(std::vector<char>(bytes.begin(), bytes.end())));
  }

  Value* run_script(const char* source, Span<const Value*> inputs) override {
    const torch::jit::CompilationUnit unit{std::string(source)};
    std::vector<c10::IValue> stack;
    for (const Value* input : inputs) stack.push_back(unbox(input));
    unit.get_functions().at(0)->run(stack);
    return box(stack.at(0));
  }

  std::vector<char> saved_;
};

}  // namespace

Jit* jit() { return new TorchJit; }

}  // namespace vt::bridge::compiled
