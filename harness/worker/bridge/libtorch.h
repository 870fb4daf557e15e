#pragma once

// The checks' view of libtorch. Operators are called by name through a bridge (interface.h), so one
// compiled body of checks serves every version.

#include <cstdint>
#include <functional>
#include <memory>
#include <stdexcept>
#include <string>
#include <vector>

#include "harness/protocol/recording.h"

namespace vt {

// The values are c10::ScalarType's, which saved models fix for good.
enum class DType : std::int8_t {
  UInt8 = 0,
  Int8 = 1,
  Int16 = 2,
  Int32 = 3,
  Int64 = 4,
  Float16 = 5,
  Float32 = 6,
  Float64 = 7,
  Complex32 = 8,
  Complex64 = 9,
  Complex128 = 10,
  Bool = 11,
  QInt8 = 12,
  QUInt8 = 13,
  QInt32 = 14,
  BFloat16 = 15,
  // Checks only cast to these and back.
  Float8E5M2 = 23,
  Float8E4M3 = 24,
  UInt16 = 27,
  UInt32 = 28,
  UInt64 = 29,
};

using Ints = std::vector<std::int64_t>;
using Reals = std::vector<double>;

// An at::Tensor, or another object that an operator returned, such as packed weights.
class Tensor {
 public:
  Tensor() = default;
  explicit Tensor(std::shared_ptr<void> value) : value_(std::move(value)) {}

  // False for an undefined tensor, and for any other object.
  [[nodiscard]] bool is_tensor() const;
  // A strided tensor of plain numbers in the CPU's memory, and no other object.
  [[nodiscard]] bool is_readable() const;
  [[nodiscard]] Ints shape() const;
  [[nodiscard]] Ints strides() const;
  [[nodiscard]] std::int64_t storage_offset() const;
  [[nodiscard]] DType dtype() const;
  [[nodiscard]] void* data() const;
  [[nodiscard]] std::string device() const;
  [[nodiscard]] bool is_lazily_conjugated() const;
  [[nodiscard]] bool is_lazily_negated() const;

  void require_grad() const;
  [[nodiscard]] bool requires_grad() const;
  // The graph is kept, so that another output of it can follow.
  void backward(const Tensor& seed) const;
  [[nodiscard]] Tensor grad() const;

  [[nodiscard]] void* ivalue() const { return value_.get(); }

 private:
  std::shared_ptr<void> value_;
};

using Tensors = std::vector<Tensor>;

struct None {};

// An operator's argument. Text also serves for a device; the schema says which is meant.
struct Arg {
  Arg(None none);
  Arg(const Tensor& tensor);
  Arg(const Tensors& list);
  Arg(bool flag);
  Arg(int number);
  Arg(std::int64_t number);
  Arg(double number);
  Arg(double real, double imaginary);
  Arg(DType dtype);
  Arg(const Ints& numbers);
  Arg(const Reals& numbers);
  Arg(const char* words);

  ArgumentKind kind;
  Tensors tensors;
  Ints ints;  // also for flags and dtypes
  Reals reals;
  std::string text;
  std::string keyword;
};

using Args = std::vector<Arg>;

Arg named(const std::string& keyword, Arg arg);

// What an operator's schema says.
struct Parameter {
  std::string name;
  std::string type;  // such as Tensor, int[] or Scalar?
  bool is_keyword_only = false;
  bool has_default = false;
  bool is_written = false;
};

struct Signature {
  std::vector<Parameter> parameters;
  std::vector<std::string> returns;  // their types
};

// A c10::Error.
struct TorchError : std::runtime_error {
  enum class Kind { General, Index, NotImplemented };
  TorchError(Kind error_kind, const std::string& message) : std::runtime_error(message), kind(error_kind) {}
  Kind kind;
};

// The prebuilt bridge cannot do this with this libtorch. It is no std::exception, so that no check
// takes it for an error of the build.
struct BeyondBridge {
  std::string message;
};

// `name` is "add.Tensor" for aten::add.Tensor; other namespaces are spelled out. Arguments that are
// left out take the schema's defaults.
Tensors call(const std::string& name, const Args& args);
// The same call with its arguments bound once, for timing.
std::function<void()> prepare_call(const std::string& name, const Args& args);
bool has_operator(const std::string& name);
Signature signature_of(const std::string& name);
// Every overload of every operator, spelt as call() takes them.
std::vector<std::string> operator_names();

template <typename... Args>
Tensors outputs(const std::string& name, const Args&... args) {
  return call(name, {Arg(args)...});
}

template <typename... Args>
Tensor op(const std::string& name, const Args&... args) {
  return call(name, {Arg(args)...}).at(0);
}

namespace libtorch {

bool bridge_is_prebuilt();
// "" if the bridge can be trusted with this libtorch. It comes before any other call.
std::string failure_of_self_test();

// The last operator called, with the dtypes and shapes of its tensors, is kept in this buffer.
void record_calls_in(char* activity);
void note_activity(const std::string& text);
std::string last_call();
std::string last_operator();

Tensor allocate(const Ints& shape, DType dtype);
Tensor wrap(void* data, const Ints& shape, DType dtype);
void seed(std::uint64_t value);

std::string config();
// Of the headers that the bridge was compiled from, or else of the library.
std::string version();
std::string parallel_backend();
bool has_lapack();
bool has_mkl();
bool has_onednn();
bool has_openmp();
bool device_is_built(const std::string& device);
bool device_is_present(const std::string& device);

int thread_count();
void set_thread_count(int count);
int thread_id();
bool in_parallel_region();
// Runs `body` on slices of [0, size) in the loop that libtorch's element-wise operators use. That
// loop is compiled into the library, unlike at::parallel_for, which would test the worker's flags.
void for_each_slice(std::int64_t size, const std::function<void(std::int64_t, std::int64_t)>& body);

std::vector<std::string> quantised_engines();
void use_quantised_engine(const std::string& name);

std::vector<char> save(const Tensor& tensor);
Tensor load(const std::vector<char>& bytes);
// The source defines one function.
Tensor run_script(const std::string& source, const Tensors& inputs);

}  // namespace libtorch
}  // namespace vt
