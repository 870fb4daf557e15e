#pragma once

#include <map>
#include "suites/worker/ops/inputs.h"
#include "suites/worker/ops/limits.h"
#include "suites/worker/ops/numbers.h"

namespace vt::ops {

// One way to run a case.
struct Variant {
  DType dtype = DType::Float64;
  Layout layout = Layout::Contiguous;
  int threads = 1;
  std::string device{};       // "" for the CPU
  Limits limits_by_design{};  // where the device computes with fewer digits than the dtype has
  // The case does not name this dtype. It is only the reference, so every floating input has it.
  bool is_added = false;

  [[nodiscard]] std::string name() const;
};

struct Output {
  Tensor tensor;
  // Nothing for an object that is no plain tensor, or a gradient that did not arrive.
  std::optional<Numbers> numbers;
};
using Outputs = std::vector<Output>;

struct BoundCall {
  std::function<void()> run;
  Tensors written;  // by it
};

// A case's operator calls in one variant. Each function throws what libtorch throws.
class Run {
 public:
  Run(const Program& program, Inputs& inputs, Variant variant, bool with_gradients);

  // Throws NoInPlaceForm where the variant asks for one.
  Outputs forward();
  // What stands after ==.
  Outputs other_side();
  // An output for each input. Empty if no result has a gradient.
  Outputs backward();
  // Runs the case, and gives the call that it is named after, for timing.
  BoundCall subject();

 private:
  Tensors evaluate_all(const std::vector<Node>& nodes);
  Arg evaluate(const Node& node);
  Arg evaluate_list(const Node& node);
  Arg evaluate_call(const Node& node);
  Tensors call_operator(const Node& node, Args& args);
  [[nodiscard]] Outputs read(const Tensors& tensors) const;

  const Program& program_;
  Inputs& inputs_;
  Variant variant_;
  Tensors arguments_;
  Tensors results_;
  std::map<std::string, Arg> variables_;
  BoundCall* subject_ = nullptr;  // to be filled in
};

struct NoInPlaceForm {};

}  // namespace vt::ops
