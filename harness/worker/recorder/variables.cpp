#include "harness/worker/recorder/variables.h"

#include <algorithm>

#include "harness/worker/recorder/recorder.h"
#include "harness/worker/reference/compare.h"
#include "harness/worker/reference/elements.h"
#include "harness/worker/system/files.h"

namespace vt::recorder {
namespace {

std::vector<Variable> all_variables;

int descriptor() {
  static const int file = open_to_append(path_in_variable(recording::kFileVariable));
  return file;
}

// The storage from its start, gaps included: a wrong stride reads those.
std::vector<std::string> stored_numbers(const Tensor& tensor) {
  const Ints shape = tensor.shape();
  const Ints strides = tensor.strides();
  if (element_count(shape) == 0) return {};
  std::int64_t count = tensor.storage_offset() + 1;
  for (std::size_t axis = 0; axis < shape.size(); ++axis) count += (shape[axis] - 1) * strides[axis];
  const char* start = static_cast<char*>(tensor.data()) - tensor.storage_offset() * size_of(tensor.dtype());
  const DType part = real_part(tensor.dtype());
  std::vector<std::string> numbers(is_complex(tensor.dtype()) ? 2 * count : count);
  for (std::size_t i = 0; i < numbers.size(); ++i) {
    const auto index = static_cast<std::int64_t>(i);
    numbers[i] = part == DType::Int64 ? std::to_string(get<std::int64_t>(start, index))
                                      : literal(read_element(start, index, part), part);
  }
  return numbers;
}

}  // namespace

bool is_on() { return descriptor() >= 0; }

void write(const Event& event) { event.write_to(descriptor()); }

const std::vector<Variable>& variables() { return all_variables; }

std::string add_result(const Tensor& tensor) {
  all_variables.push_back({tensor});
  return std::to_string(all_variables.size() - 1);
}

std::string number_of(const Tensor& tensor) {
  for (std::size_t number = all_variables.size(); number-- > 0;) {
    const Variable& known = all_variables[number];
    if (known.is_current && known.tensor.ivalue() == tensor.ivalue()) return std::to_string(number);
  }
  std::string number = add_result(tensor);
  all_variables.back().is_input = true;
  if (tensor.is_readable()) {
    write(Event(recording::kInput)
              .add("dtype", name_of(tensor.dtype()))
              .add("shape", texts_of(tensor.shape()))
              .add("strides", texts_of(tensor.strides()))
              .add("offset", std::to_string(tensor.storage_offset()))
              .add("numbers", stored_numbers(tensor)));
  } else {
    note_opaque("an object that no operator made");
  }
  write(Event(recording::kDone).add("made", std::vector<std::string>{number}));
  return number;
}

void forget(const Tensor& tensor) {
  for (auto& known : all_variables) {
    if (known.tensor.ivalue() == tensor.ivalue()) known.is_current = false;
  }
}

std::vector<std::string> texts_of(const Ints& numbers) {
  std::vector<std::string> texts;
  for (const auto number : numbers) texts.push_back(std::to_string(number));
  return texts;
}

std::string literal(Real value, DType dtype) {
  if (is_integer(dtype)) return to_text(value, 20);
  if (std::isnan(value)) return "nan";
  std::string text = to_text(value, dtype == DType::Float64 ? 17 : dtype == DType::Float32 ? 9 : 5);
  std::replace(text.begin(), text.end(), ',', '.');  // a library may have set a locale
  // As whole numbers, -0 would lose its sign and a long one overflow.
  const bool is_whole = text.find_first_of(".ei") == std::string::npos;
  return is_whole && (text == "-0" || text.size() > 8) ? text + ".0" : text;
}

}  // namespace vt::recorder
