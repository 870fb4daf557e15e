#pragma once

// Benign inputs that every dtype of a family holds exactly, so that one wide run is the reference for all.

#include "suites/worker/ops/program.h"

namespace vt::ops {

// Dtypes that get the same inputs, the widest first.
using Family = std::vector<DType>;
std::vector<Family> families_of(const std::vector<std::string>& dtypes);

// The last three are for element-wise cases, and take only the first elements of each input. Scalar's strides
// of 0 enter loops that no other layout does, and two rows enter the loop around the inner one.
enum class Layout { Contiguous, Offset, Strided, ChannelsLast, InPlace, Scalar, TwoRows, TwoStridedRows };
inline bool takes_a_part(Layout layout) { return layout >= Layout::Scalar; }
Ints shape_in(Layout layout, const Ints& shape);

struct Drawn {
  Ints shape;
  Reals values;
  bool is_continuous = false;  // in the case's floating dtype, so rounding could have moved it
  bool is_hermitian = false;
};

// The numbers that all the runs of a case share.
struct Inputs {
  std::vector<Drawn> arguments;
  // One for each result, drawn when it is first needed: the gradient that flows into it.
  std::vector<Reals> result_gradients{};
  bool is_exact = false;  // then those are whole numbers too
};

// Our own cases choose ranges that suit a check. A user's has those of a real program.
enum class Ranges { Chosen, Real };
Inputs draw_inputs(const std::vector<InputSpec>& specs, const Family& family, Ranges ranges);
// For a short reproducer.
void repeat_if_asked(Reals& values);
// For each argument, a number from -1 to 1 times each of its numbers; zeros if it is not continuous.
std::vector<Reals> draw_direction(const Inputs& inputs);
Inputs moved(Inputs inputs, const std::vector<Reals>& direction, double step);

// On the CPU if `device` is empty.
Tensor make_tensor(const Ints& shape, const Reals& values, DType dtype, Layout layout,
                   const std::string& device);

}  // namespace vt::ops
