#include "harness/worker/bridge/libtorch.h"

namespace vt {

Arg::Arg(None /*none*/) : kind(ArgumentKind::None) {}
Arg::Arg(const Tensor& tensor) : kind(ArgumentKind::Tensor), tensors(1, tensor) {}
Arg::Arg(const Tensors& list) : kind(ArgumentKind::Tensors) { tensors = list; }
Arg::Arg(bool flag) : kind(ArgumentKind::Bool), ints(1, flag ? 1 : 0) {}
Arg::Arg(int number) : kind(ArgumentKind::Int), ints(1, number) {}
Arg::Arg(std::int64_t number) : kind(ArgumentKind::Int), ints(1, number) {}
Arg::Arg(double number) : kind(ArgumentKind::Real), reals(1, number) {}
Arg::Arg(double real, double imaginary) : kind(ArgumentKind::Complex), reals{real, imaginary} {}
Arg::Arg(DType dtype) : kind(ArgumentKind::DType), ints(1, static_cast<int>(dtype)) {}
Arg::Arg(const Ints& numbers) : kind(ArgumentKind::Ints) { ints = numbers; }
Arg::Arg(const Reals& numbers) : kind(ArgumentKind::Reals) { reals = numbers; }
Arg::Arg(const char* words) : kind(ArgumentKind::Text), text(words) {}

Arg named(const std::string& keyword, Arg arg) {
  arg.keyword = keyword;
  return arg;
}

}  // namespace vt
