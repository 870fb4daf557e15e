#pragma once

// Making libtorch's values. Its unpickler builds all but the simplest, so their layouts need not be known.

#include "harness/worker/bridge/prebuilt/held.h"

namespace vt::bridge::prebuilt {

// A pickle of protocol 2, as torch.jit writes them.
class Pickle {
 public:
  Pickle& none();
  Pickle& flag(bool value);
  Pickle& integer(std::int64_t value);
  Pickle& real(double value);
  Pickle& text(std::string_view value);
  Pickle& tensor(void* impl);
  Pickle& device(std::string_view name);
  // What is added between begin_call() and end_call() are the function's arguments; likewise a list's items.
  Pickle& begin_call(std::string_view module, std::string_view function);
  Pickle& end_call();
  Pickle& begin_list();
  Pickle& end_list();

  // The caller owns the result.
  IValue load();

 private:
  Pickle& append(std::string_view bytes);

  std::string bytes_ = "\x80\x02";
  std::vector<void*> tensors_;
};

Held as_declared(const Argument& argument, std::string_view name, std::string_view type);

}  // namespace vt::bridge::prebuilt
