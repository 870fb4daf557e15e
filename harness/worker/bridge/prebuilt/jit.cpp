#include <list>

#include "harness/worker/bridge/prebuilt/parts.h"

namespace vt::bridge::prebuilt {
namespace {

class ExportedJit final : public Jit {
  Span<char> save(const Value* value) override {
    const Vector<char> bytes = torch.pickle_save(&*unbox(value)).object;
    saved_.assign(bytes.begin(), bytes.end());
    bytes.free();
    return span_of(saved_);
  }

  Value* load(Span<char> bytes) override {
    std::vector<char> copy(bytes.begin(), bytes.end());
    const Vector<char> theirs{copy.data(), copy.data() + copy.size(), copy.data() + copy.size()};
    return box(Held(torch.pickle_load(&theirs).object));
  }

  // The unit's destructor is not exported, so it is kept.
  Value* run_script(const char* source, Span<const Value*> inputs) override {
    CompilationUnit& unit = units_.emplace_back();
    std::string text = source;
    String lent{};
    lend_string(text, &lent);
    torch.compile(&unit, &lent);
    const Vector<void*>& functions = functions_of(unit);
    if (functions.size() != 1 || functions.limit < functions.last ||
        !is_instance(*functions.begin(), torch.function_vtable.address))
      beyond_bridge("assumption 11 does not hold, on where a CompilationUnit keeps its functions");
    std::vector<Held> arguments;
    for (const Value* input : inputs) arguments.push_back(unbox(input));
    HeldStack stack;
    torch.run_function(*functions.begin(), stack.refill(arguments));
    return box((*stack).size() == 1 ? Held(retained(*(*stack).begin())) : Held());
  }

  std::vector<char> saved_;
  std::list<CompilationUnit> units_;
};

}  // namespace

Jit* jit() { return new ExportedJit; }

}  // namespace vt::bridge::prebuilt
