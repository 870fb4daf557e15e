#pragma once

// The recording's file, and the tensors that it has numbered.

#include "harness/protocol/event.h"
#include "harness/worker/reference/dtype.h"

namespace vt::recorder {

struct Variable {
  Tensor tensor;  // kept alive, so that no other takes its address
  bool is_input = false;
  bool is_current = true;
};

// A variable's number is its place here.
const std::vector<Variable>& variables();
std::string number_of(const Tensor& tensor);
std::string add_result(const Tensor& tensor);

void write(const Event& event);
std::vector<std::string> texts_of(const Ints& numbers);
// The shortest usual text that reads back as the same value of that dtype, in Python and C++ alike.
std::string literal(Real value, DType dtype);

}  // namespace vt::recorder
