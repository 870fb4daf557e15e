#pragma once

// Writes down what a check found wrong, as a test that a reproducer can make without a reference.
// Call these only if recorder::is_on().

#include "harness/worker/recorder/recorder.h"
#include "harness/worker/reference/matrix.h"

namespace vt::recorder {

struct WrongElement {
  std::int64_t position = 0;  // in row-major order
  Number expected;
  Number actual;
  Real allowed_error = 0;       // in each part
  bool has_wrong_sign = false;  // of zero
  // It depends only on the inputs' elements at this position, so the others may be left out.
  bool is_elementwise = false;
};

void note_wrong_element(const Tensor& tensor, const WrongElement& element);
// Two results should be within `allowed` of each other at this number, in row-major order. A complex
// element is two numbers.
void note_disagreement(const Tensor& first, const Tensor& second, std::size_t index, double allowed);
void note_wrong_form(const Tensor& tensor, DType dtype, const Ints& shape);
// The two products should differ by at most `allowed` in the Frobenius norm.
void note_wrong_product(Factors left, Factors right, Real allowed);

}  // namespace vt::recorder
