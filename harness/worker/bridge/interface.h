#pragma once

// What a bridge offers the checks. The two are compiled apart, perhaps with different C++ libraries, so
// only plain types cross here, and each side frees what it allocated. Text and spans that a bridge
// returns last until that function is next called.
// This header is also compiled as C++17, which older libtorch headers need.

#include <cstddef>
#include <cstdint>

#include "harness/protocol/recording.h"

namespace vt::bridge {

template <typename T>
struct Span {
  const T* data = nullptr;
  std::size_t size = 0;

  [[nodiscard]] const T* begin() const { return data; }
  [[nodiscard]] const T* end() const { return data + size; }
  const T& operator[](std::size_t index) const { return data[index]; }
};

template <typename Container>
auto span_of(const Container& items) {
  return Span<typename Container::value_type>{items.data(), items.size()};
}

// A c10::IValue. Whoever is given one releases it.
struct Value;

enum class Trait { Tensor, Readable, LazilyConjugated, LazilyNegated, RequiresGrad };

// A dtype is a c10::ScalarType's number.
class Values {
 public:
  virtual Value* allocate(Span<std::int64_t> shape, int dtype) = 0;
  virtual Value* wrap(void* data, Span<std::int64_t> shape, int dtype) = 0;
  virtual void release(Value* value) = 0;

  // False for whatever is not a defined tensor. The other functions take only such a tensor.
  virtual bool has(const Value* value, Trait trait) = 0;
  virtual Span<std::int64_t> shape(const Value* tensor) = 0;
  virtual Span<std::int64_t> strides(const Value* tensor) = 0;
  virtual std::int64_t storage_offset(const Value* tensor) = 0;
  virtual int dtype(const Value* tensor) = 0;
  virtual void* data(const Value* tensor) = 0;
  virtual const char* device(const Value* tensor) = 0;

  virtual void require_grad(const Value* tensor) = 0;
  virtual void backward(const Value* tensor, const Value* seed) = 0;
  virtual Value* grad(const Value* tensor) = 0;
};

struct Parameter {
  const char* name;
  const char* type;
  bool is_keyword_only;
  bool has_default;
  bool is_written;
};

struct Argument {
  bool is_given = false;  // else the parameter's default is meant
  ArgumentKind kind = ArgumentKind::None;
  Span<const Value*> values{};
  Span<std::int64_t> ints{};
  Span<double> reals{};
  const char* text = "";
};

// An operator with its arguments. It may run many times.
class Call {
 public:
  virtual void run() = 0;
  // Of the last run, with each list of tensors spread out.
  virtual Span<Value*> results() = 0;
  virtual void release() = 0;
};

// One overload. It lives as long as the process.
class Operator {
 public:
  virtual const char* schema() = 0;
  virtual Span<Parameter> parameters() = 0;
  virtual Span<const char*> returns() = 0;
  // Takes an argument for each parameter.
  virtual Call* bind(Span<Argument> arguments) = 0;
};

class Operators {
 public:
  // Such as aten::add.Tensor.
  virtual Span<const char*> names() = 0;
  // Null if there is none.
  virtual Operator* find(const char* name, const char* overload) = 0;
};

enum class Part { Lapack, Mkl, OneDnn, OpenMp, OpenMpBackend };

using SliceBody = void (*)(void* context, std::int64_t begin, std::int64_t end);

class Context {
 public:
  virtual const char* config() = 0;
  // Of the headers, for a bridge that was compiled from them.
  virtual const char* version() = 0;
  virtual bool has(Part part) = 0;
  virtual bool device_is_built(const char* device) = 0;
  virtual bool device_is_present(const char* device) = 0;
  virtual void seed(std::uint64_t value) = 0;

  virtual int thread_count() = 0;
  virtual void set_thread_count(int count) = 0;
  virtual int thread_id() = 0;
  virtual bool in_parallel_region() = 0;
  // Runs TensorIterator's loop over a tensor of bytes. `body` must not throw.
  virtual void for_each_slice(const Value* bytes, SliceBody body, void* context) = 0;

  virtual Span<const char*> quantised_engines() = 0;
  virtual void use_quantised_engine(const char* name) = 0;
};

class Jit {
 public:
  virtual Span<char> save(const Value* value) = 0;
  virtual Value* load(Span<char> bytes) = 0;
  // The source defines one function.
  virtual Value* run_script(const char* source, Span<const Value*> inputs) = 0;
};

struct Failure {
  // The first three are c10::Errors. The last is the bridge's own shortcoming, and no fault of the build.
  enum class Kind { General, Index, NotImplemented, OtherException, BeyondBridge };
  Kind kind;
  const char* message;
};

struct Bridge {
  Values* values;
  Operators* operators;
  Context* context;
  Jit* jit;
  // Null in the compiled bridge, which assumes nothing. It comes before any other call.
  void (*self_test)();
  // Every other function may throw the bridge's own exceptions, so it is called from such a `body`.
  // Returns null if nothing was thrown.
  const Failure* (*guard)(void (*body)(void*), void* context);
};

inline constexpr const char* kEntryPoint = "verify_torch_bridge";
using EntryPoint = const Bridge* (*)();

}  // namespace vt::bridge
