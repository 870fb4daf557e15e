#include "harness/worker/recorder/recorder.h"

#include <algorithm>

#include "harness/worker/recorder/variables.h"

namespace vt::recorder {
namespace {

std::vector<std::string> numbers_of(const Tensors& tensors) {
  std::vector<std::string> numbers;
  for (const auto& tensor : tensors) numbers.push_back(number_of(tensor));
  return numbers;
}

std::vector<std::string> values_of(const Arg& arg) {
  if (arg.kind == ArgumentKind::Text) return {arg.text};
  if (arg.kind == ArgumentKind::DType) return {name_of(static_cast<DType>(arg.ints[0]))};
  std::vector<std::string> values = arg.tensors.empty() ? texts_of(arg.ints) : numbers_of(arg.tensors);
  for (const double real : arg.reals) {
    const std::string text = literal(real, DType::Float64);
    values.push_back(text.find_first_of(".ein") == std::string::npos ? text + ".0" : text);
  }
  return values;
}

const char* flag(bool value) { return value ? "1" : ""; }

}  // namespace

void begin(const char* step, const Tensors& used) {
  if (is_on()) write(Event(step).add("used", numbers_of(used)));
}

void begin_call(const std::string& name, const Args& args) {
  if (!is_on()) return;
  Tensors used;
  for (const auto& arg : args) used.insert(used.end(), arg.tensors.begin(), arg.tensors.end());
  const Signature signature = signature_of(name);
  const auto& parameters = signature.parameters;
  // Some write without saying so: batch norms to their running statistics, for one.
  const bool writes = std::any_of(parameters.begin(), parameters.end(), [](const Parameter& parameter) {
    return parameter.is_written || parameter.name == "running_mean";
  });
  write(Event(recording::kCall)
            .add("name", name.find("::") == std::string::npos ? "aten::" + name : name)
            .add("used", numbers_of(used))
            .add("returns", signature.returns)
            .add("writes", flag(writes)));
  for (std::size_t i = 0; i < args.size(); ++i) {
    const bool is_named = !args[i].keyword.empty();
    write(Event(recording::kArgument)
              .add("name", is_named ? args[i].keyword : parameters.at(i).name)
              .add("is_keyword", flag(is_named || parameters.at(i).is_keyword_only))
              .add("kind", recording::text_of(args[i].kind))
              .add("values", values_of(args[i])));
  }
}

void end(const Tensors& made) {
  if (!is_on()) return;
  std::vector<std::string> numbers;
  for (const auto& tensor : made) numbers.push_back(add_result(tensor));
  write(Event(recording::kDone).add("made", numbers));
}

void note_setting(const char* step, const std::string& value) {
  if (!is_on()) return;
  write(Event(step).add("name", value));
  end();
}

void note_opaque(const std::string& what) {
  if (is_on()) write(Event(recording::kOpaque).add("name", what));
}

}  // namespace vt::recorder
