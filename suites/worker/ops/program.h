#pragma once

// A case's text, parsed.

#include "harness/worker/reference/dtype.h"

namespace vt::ops {

// A tensor that is drawn for each family of dtypes.
struct InputSpec {
  enum class Kind {
    Rand,
    Positive,
    Unit,
    Small,
    Signs,
    Whole,
    Distinct,
    Matrix,
    Hermitian,
    Grid,
    Indices,
    UniqueIndices,
    Mask,
    Values
  };
  Kind kind = Kind::Rand;
  bool has_gradient = false;
  Ints shape{};                  // kLanes stands for `lanes`
  Reals domain{};                // or the numbers of `values`
  std::optional<DType> dtype{};  // if it is not the case's
  bool is_real_part = false;     // of the case's dtype
};
inline constexpr std::int64_t kLanes = -1;

struct Node {
  enum class Kind { Constant, CaseDType, Input, Variable, List, Call };
  Kind kind = Kind::Constant;
  Arg constant = None{};
  std::string name{};  // of a variable or an operator
  std::string keyword{};
  std::size_t input = 0;
  std::vector<Node> children{};
  // Which of a call's results are kept.
  std::size_t first_result = 0;
  std::size_t result_count = 0;  // 0: all
  bool is_subject = false;
};

struct Statement {
  std::string variable;  // or ""
  Node value;
};

struct Program {
  std::vector<InputSpec> inputs;
  std::vector<Statement> statements;
  std::vector<Node> results;
  std::vector<Node> same_as;  // after ==

  // Such a program also runs strided, in place and on 0-dim tensors.
  [[nodiscard]] bool is_elementwise() const;
};

// Throws std::invalid_argument.
Program parse_program(const std::string& text);

}  // namespace vt::ops
