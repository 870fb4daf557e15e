#pragma once

// What a recording worker wrote, read back.

#include <stdexcept>
#include <variant>
#include "harness/model/text.h"
#include "harness/protocol/recording.h"

namespace vt {

// A tensor's storage. Number i of it is `exceptions[i]`, or else `cycle[i % cycle.size()]`. A complex
// element is two numbers.
struct Input {
  std::string dtype;
  Strings shape;
  Strings strides;
  std::string offset;
  std::size_t count = 0;
  Strings cycle;
  std::map<std::size_t, std::string> exceptions{};
  std::string cycle_name{};  // where several inputs share their numbers

  [[nodiscard]] bool is_contiguous() const;
};

struct Argument {
  std::string name;
  bool is_keyword = false;
  ArgumentKind kind = ArgumentKind::None;
  Strings values;
};

// Tensors are known by number.
struct Step {
  enum class Action { Input, Call, RequireGrad, Backward, Grad, Seed, Threads, Engine, Opaque };
  Action action = Action::Opaque;
  std::string name{};  // of an operator or a setting's value; for an opaque step, what it did
  Strings used{};
  Strings made{};
  bool writes = false;  // to a tensor that it was given
  bool is_done = false;
  Input input{};
  std::vector<Argument> arguments{};
  Strings return_types{};
};

struct Bound {
  std::size_t index = 0;  // among the tensor's numbers, in row-major order
  std::string low;
  std::string high;
  std::string actual;
};

struct WrongValues {
  std::string tensor;
  std::string dtype;
  std::vector<Bound> bounds{};
  bool has_wrong_sign = false;
  bool is_elementwise = false;
};

struct Disagreement {
  std::string tensor;
  std::string other;
  std::string dtype;
  std::string index;
  std::string limit;
};

struct WrongForm {
  std::string tensor;
  std::string dtype;
  Strings shape;
};

struct WrongProduct {
  struct Factor {
    std::string tensor;
    Transform transform = Transform::Itself;
  };
  std::string limit;
  std::string actual;
  std::vector<Factor> left{};
  std::vector<Factor> right{};
};

struct Recording {
  std::vector<Step> steps;
  std::map<std::string, Strings> shared_cycles{};
  // What the check found wrong. With none of these, the steps themselves crash, hang or throw.
  std::variant<std::monostate, WrongValues, Disagreement, WrongForm, WrongProduct> finding;
};

// A failure has no reproducer. The message is the reason.
struct NoReproducer : std::runtime_error {
  using std::runtime_error::runtime_error;
};

// Throws NoReproducer if it is damaged.
Recording read_recording(const std::string& lines);
bool is_complex_dtype(const std::string& dtype);

}  // namespace vt
