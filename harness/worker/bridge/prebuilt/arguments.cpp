#include "harness/worker/bridge/prebuilt/arguments.h"

namespace vt::bridge::prebuilt {
namespace {

constexpr const char* kJitPickle = "torch.jit._pickle";

template <typename Number>
std::string little_endian(Number number) {
  return {reinterpret_cast<const char*>(&number), sizeof number};
}

Held list_of(const Argument& argument, std::string_view type) {
  const ArgumentKind kind = argument.kind;
  const bool has_optionals = kind == ArgumentKind::Tensors && type == "Tensor?[]";
  Pickle pickle;
  pickle.begin_call(kJitPickle, has_optionals                 ? "restore_type_tag"
                                : kind == ArgumentKind::Ints  ? "build_intlist"
                                : kind == ArgumentKind::Reals ? "build_doublelist"
                                : kind == ArgumentKind::Bools ? "build_boollist"
                                                              : "build_tensorlist");
  pickle.begin_list();
  for (const Value* item : argument.values) {
    const IValue& value = *unbox(item);
    value.tag == tags.tensor ? pickle.tensor(value.object()) : pickle.none();
  }
  for (const double real : argument.reals) pickle.real(real);
  for (const auto number : argument.ints)
    kind == ArgumentKind::Bools ? pickle.flag(number != 0) : pickle.integer(number);
  pickle.end_list();
  if (has_optionals) pickle.text("List[Optional[Tensor]]");
  return Held(pickle.end_call().load());
}

}  // namespace

Pickle& Pickle::append(std::string_view bytes) {
  bytes_ += bytes;
  return *this;
}

Pickle& Pickle::none() { return append("N"); }
Pickle& Pickle::flag(bool value) { return append(value ? "\x88" : "\x89"); }
Pickle& Pickle::integer(std::int64_t value) { return append("\x8a\x08").append(little_endian(value)); }
Pickle& Pickle::begin_list() { return append("]("); }
Pickle& Pickle::end_list() { return append("e"); }
Pickle& Pickle::end_call() { return append("tR"); }
Pickle& Pickle::device(std::string_view name) { return begin_call("torch", "device").text(name).end_call(); }

Pickle& Pickle::real(double value) {
  return append("G").append(little_endian(__builtin_bswap64(std::bit_cast<std::uint64_t>(value))));
}

Pickle& Pickle::text(std::string_view value) {
  return append("X").append(little_endian(static_cast<std::uint32_t>(value.size()))).append(value);
}

Pickle& Pickle::begin_call(std::string_view module, std::string_view function) {
  return append("c").append(module).append("\n").append(function).append("\n(");
}

Pickle& Pickle::tensor(void* impl) {
  tensors_.push_back(impl);
  return begin_call(kJitPickle, "build_tensor_from_id").integer(std::ssize(tensors_) - 1).end_call();
}

IValue Pickle::load() {
  append(".");
  EmptyFunction no_resolver{};
  return torch
      .unpickle(bytes_.data(), bytes_.size(), &no_resolver, span_of(tensors_), torch.parse_type.address)
      .object;
}

Held as_declared(const Argument& argument, std::string_view name, std::string_view type) {
  switch (argument.kind) {
    case ArgumentKind::None: return {};
    case ArgumentKind::Tensor: return unbox(argument.values[0]);
    case ArgumentKind::Bool: return Held({argument.ints[0] != 0 ? 1U : 0U, tags.flag});
    case ArgumentKind::Int:
    case ArgumentKind::DType: return Held({static_cast<std::uint64_t>(argument.ints[0]), tags.integer});
    case ArgumentKind::Real: return Held({std::bit_cast<std::uint64_t>(argument.reals[0]), tags.real});
    case ArgumentKind::Complex:
      return Held(Pickle()
                      .begin_call("builtins", "complex")
                      .real(argument.reals[0])
                      .real(argument.reals[1])
                      .end_call()
                      .load());
    case ArgumentKind::Text:
      return Held(name == "device" ? Pickle().device(argument.text).load()
                                   : Pickle().text(argument.text).load());
    default: return list_of(argument, type);
  }
}

}  // namespace vt::bridge::prebuilt
