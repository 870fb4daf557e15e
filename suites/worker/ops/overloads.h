#pragma once

// Cases name operators without their overloads, as Python does. The schemas decide.

#include "harness/worker/bridge/libtorch.h"

namespace vt::ops {

// The build has no such operator, or none of its overloads takes these arguments.
struct NoSuchOperator : std::runtime_error {
  using std::runtime_error::runtime_error;
};

struct Overload {
  std::string name;  // as call() takes it
  Signature signature;
};

// The overload with the fewest parameters that takes the arguments, which are converted to its types.
const Overload& choose_overload(const std::string& name, Args& args);

// A line for each, with its parameters.
std::string describe_overloads(const std::string& name);

// After a library has registered more operators.
void forget_overloads();

}  // namespace vt::ops
