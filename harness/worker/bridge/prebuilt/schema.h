#pragma once

// Reading an operator's schema as libtorch prints it:
//   aten::sum.IntList_out(Tensor self, int[1]? dim, bool keepdim=False, *, Tensor(a!) out) -> Tensor(a!)

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "harness/protocol/recording.h"

namespace vt::bridge::prebuilt {

struct Declaration {
  std::string name;
  std::string type;  // as the compiled bridge gives it: int[] for SymInt[2], and int for an enum
  bool is_keyword_only = false;
  bool is_written = false;
  std::optional<std::string> default_text;
  std::size_t length = 0;  // the 2 of int[2]
};

struct Schema {
  std::vector<Declaration> parameters;
  std::vector<Declaration> returns;
};

struct Literal {
  ArgumentKind kind = ArgumentKind::None;
  std::vector<std::int64_t> ints{};
  std::vector<double> reals{};
  std::string text{};
};

// Both give nothing for text of another form.
std::optional<Schema> parse_schema(std::string_view text);
std::optional<Literal> parse_default(const Declaration& parameter);

}  // namespace vt::bridge::prebuilt
