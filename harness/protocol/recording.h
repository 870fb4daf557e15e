#pragma once

// A recording is what one check did with libtorch, a JSON object a line. The worker writes it, and
// --reproducer turns it into programs. All values in it are strings.

#include <string>

namespace vt {

enum class ArgumentKind { None, Tensor, Tensors, Bool, Int, Real, Complex, DType, Ints, Reals, Bools, Text };

// What a factor of a matrix equation is of the tensor that it names.
enum class Transform { Itself, Transpose, Adjoint, Diagonal, UpperTriangle };

namespace recording {

// Names the file that a worker records into.
inline constexpr const char* kFileVariable = "VERIFY_TORCH_RECORDING";

// With this, the numbers of a case's inputs repeat, which makes its reproducer short.
inline constexpr const char* kRepeatingVariable = "VERIFY_TORCH_REPEATING_INPUTS";

// Steps. Each is written before it starts, so that a crash leaves it in the file.
inline constexpr const char* kInput = "input";
inline constexpr const char* kCall = "call";
inline constexpr const char* kRequireGrad = "require-grad";
inline constexpr const char* kBackward = "backward";
inline constexpr const char* kGrad = "grad";
inline constexpr const char* kSeed = "seed";
inline constexpr const char* kThreads = "threads";
inline constexpr const char* kEngine = "engine";
inline constexpr const char* kOpaque = "opaque";  // no program can repeat it
// Parts of the step before
inline constexpr const char* kArgument = "argument";
inline constexpr const char* kDone = "done";
// What the check found wrong
inline constexpr const char* kWrongValue = "wrong-value";
inline constexpr const char* kDisagreement = "disagreement";
inline constexpr const char* kWrongForm = "wrong-form";
inline constexpr const char* kWrongProduct = "wrong-product";
inline constexpr const char* kFactor = "factor";

template <typename Enum>
std::string text_of(Enum value) {
  return std::to_string(static_cast<int>(value));
}

}  // namespace recording
}  // namespace vt
