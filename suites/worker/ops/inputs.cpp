#include "suites/worker/ops/inputs.h"

#include <algorithm>
#include <cmath>
#include <cstdlib>
#include <numeric>
#include <tuple>
#include "harness/worker/recorder/recorder.h"
#include "harness/worker/reference/array.h"
#include "suites/worker/ops/numbers.h"

namespace vt::ops {
namespace {

using Kind = InputSpec::Kind;

// One less than a power of two enters a vector loop, and then every shorter loop that mops up after
// it. The main loop takes two vectors of up to 64 bytes.
std::int64_t lanes_for(const Family& family) {
  return family.back() == DType::Complex32 ? 63
         : is_complex(family[0])           ? 31
         : is_integer(family[0])           ? 255
                                           : 127;
}

std::pair<double, double> domain_of(const InputSpec& spec, DType dtype) {
  if (dtype == DType::Bool) return {spec.kind == Kind::Positive ? 1 : 0, 1};
  std::pair<double, double> domain{-2, 2};
  if (is_integer(dtype))
    domain = {spec.kind == Kind::Positive ? 1 : -7, 9};
  else if (spec.kind == Kind::Positive)
    domain = {0.25, 3};
  else if (spec.kind == Kind::Unit)
    domain = {0.05, 0.95};
  else if (spec.kind == Kind::Small || spec.kind == Kind::Matrix || spec.kind == Kind::Hermitian)
    domain = {-0.9, 0.9};
  if (spec.domain.size() == 2) domain = {spec.domain[0], spec.domain[1]};
  if (spec.domain.size() == 1) domain = {0, spec.domain[0] - 1};
  if (dtype == DType::UInt8) domain.first = std::max(domain.first, 0.0);
  return domain;
}

// Each row is the start of another shuffle of 0 to `choices` - 1.
Reals shuffled_rows(std::size_t count, std::size_t row_length, std::size_t choices) {
  Reals values;
  Reals all(choices);
  std::iota(all.begin(), all.end(), 0);
  for (std::size_t i = 0; i < count; ++i) {
    const std::size_t place = i % row_length;
    std::swap(all[place], all[place + random_bits() % (choices - place)]);
    values.push_back(all[place]);
  }
  return values;
}

// No two are equal, so that no index depends on how a tie is broken.
Reals distinct(std::size_t count, DType dtype) {
  constexpr std::size_t kMantissas = 128;
  if (count > (is_integer(dtype) ? kMantissas : 16 * kMantissas))
    throw std::invalid_argument("too many distinct numbers");
  Reals values =
      shuffled_rows(count, count, std::max(count, is_integer(dtype) ? kMantissas : 2 * kMantissas));
  for (auto& value : values) {
    const auto number = static_cast<int>(value);
    if (!is_integer(dtype))
      value = std::ldexp((number % 2 == 0 ? 1 : -1) * (128 + number / 2 % 128), -7 - number / 256);
    if (is_integer(dtype) && dtype != DType::UInt8) value -= 64;
  }
  return values;
}

// Between about -1.5 and 1.5.
Reals odd_fractions(std::size_t count, double denominator) {
  const double most = std::floor(denominator * 13 / 16);
  Reals values = draw_whole(count, -most, most - 1);
  for (auto& value : values) value = (2 * value + 1) / denominator;
  return values;
}

// Calls visit(element, its mirror image, whether complex) for the lower triangle of each matrix.
template <typename Visit>
void walk_triangle(Reals& values, const Ints& shape, const Visit& visit) {
  const std::int64_t parts = static_cast<std::int64_t>(values.size()) / element_count(shape);
  const std::int64_t rows = shape.at(shape.size() - 2);
  const std::int64_t columns = shape.back();
  for (std::int64_t start = 0; start < element_count(shape); start += rows * columns) {
    for (std::int64_t row = 0; row < std::min(rows, columns); ++row) {
      for (std::int64_t column = 0; column <= row; ++column)
        visit(&values[(start + row * columns + column) * parts],
              &values[(start + column * columns + row) * parts], parts == 2);
    }
  }
}

void make_hermitian(Reals& values, const Ints& shape) {
  walk_triangle(values, shape, [](const double* lower, double* upper, bool complex) {
    upper[0] = lower[0];
    if (complex) upper[1] = lower == upper ? 0 : -lower[1];
  });
}

// A large and growing diagonal keeps a matrix well conditioned, its eigenvalues apart, and its pivots fixed.
void make_dominant(Reals& values, const Ints& shape) {
  std::int64_t place = 0;
  const std::int64_t size = std::min(shape.back(), shape.at(shape.size() - 2));
  walk_triangle(values, shape, [&](double* lower, const double* upper, bool /*complex*/) {
    if (lower == upper) *lower = static_cast<double>(size + 3 * (place++ % size) + 1);
  });
}

// The ends of a real range are outliers, and evenly spread numbers would saturate a softmax or an activation.
// Errors in tiny numbers would pass for cancellation. All of a dtype's bits are used, so that it has to
// round.
Reals draw_as_real(std::size_t count, double low, double high, DType dtype) {
  constexpr std::size_t kPerOutlier = 16;
  constexpr double kBulk = 2;
  const auto bits = static_cast<unsigned>(1 - std::ilogb(format_of(dtype).epsilon));
  // Equal numbers would hide a wrong index.
  if (low == high)
    std::tie(low, high) =
        low == 0 ? std::pair(0.0, 1.0) : std::pair(std::min(low, low / 2), std::max(low, low / 2));
  if (const double most = std::max(-low, high); most > 0 && most < 0.5) {
    low = std::ldexp(low, -1 - std::ilogb(most));
    high = std::ldexp(high, -1 - std::ilogb(most));
  }
  if (low >= kBulk || high <= -kBulk || std::max(-low, high) <= 2 * kBulk)
    return draw_short(count, low, high, bits);
  Reals values = draw_short(count, std::max(low, -kBulk), std::min(high, kBulk), bits);
  for (const double outlier : draw_short((count + kPerOutlier - 1) / kPerOutlier, low, high, bits))
    values[random_bits() % count] = outlier;
  return values;
}

Drawn draw(const InputSpec& spec, const Family& family, Ranges ranges) {
  const DType narrowest = spec.dtype.value_or(spec.is_real_part ? real_part(family.back()) : family.back());
  Drawn drawn{spec.shape, spec.domain};
  std::replace(drawn.shape.begin(), drawn.shape.end(), kLanes, lanes_for(family));
  if (spec.kind == Kind::Values) return drawn;
  const auto count = static_cast<std::size_t>(element_count(drawn.shape) * (is_complex(narrowest) ? 2 : 1));
  const auto [low, high] = domain_of(spec, narrowest);
  const bool is_whole = is_integer(narrowest) || spec.kind == Kind::Whole;
  if (spec.kind == Kind::Signs)
    drawn.values = draw_signs(count);
  else if (spec.kind == Kind::UniqueIndices)
    drawn.values = shuffled_rows(count, drawn.shape.back(), static_cast<std::size_t>(high + 1));
  else if (spec.kind == Kind::Distinct && narrowest != DType::Bool)
    drawn.values = distinct(count, narrowest);
  else if (is_whole)
    drawn.values = draw_whole(count, std::ceil(low), std::floor(high));
  else
    drawn.values =
        ranges == Ranges::Real ? draw_as_real(count, low, high, narrowest) : draw_short(count, low, high);
  if (spec.kind == Kind::Grid) drawn.values = odd_fractions(count, spec.domain.empty() ? 16 : spec.domain[0]);
  if (spec.kind != Kind::UniqueIndices && spec.kind != Kind::Distinct) repeat_if_asked(drawn.values);
  drawn.is_continuous = !is_whole && !spec.dtype;
  drawn.is_hermitian = spec.kind == Kind::Hermitian;
  if (spec.kind == Kind::Matrix || spec.kind == Kind::Hermitian) make_dominant(drawn.values, drawn.shape);
  if (drawn.is_hermitian) make_hermitian(drawn.values, drawn.shape);
  return drawn;
}

bool are_inputs_to_repeat() {
  return recorder::is_on() && std::getenv(recording::kRepeatingVariable) != nullptr;
}

Ints strides_for(const Ints& shape, Layout layout) {
  std::vector<std::size_t> fastest_first(shape.size());
  std::iota(fastest_first.rbegin(), fastest_first.rend(), 0);
  if (layout == Layout::ChannelsLast)
    std::rotate(fastest_first.begin(), fastest_first.end() - 2, fastest_first.end() - 1);
  Ints strides(shape.size());
  // A gap after each row keeps libtorch from joining the rows into one.
  const std::int64_t gap = layout == Layout::Strided || takes_a_part(layout) ? 1 : 0;
  std::int64_t stride = layout == Layout::TwoRows ? 1 : 1 + gap;
  for (const auto axis : fastest_first) {
    strides[axis] = stride;
    stride = stride * shape[axis] + gap;
  }
  return strides;
}

}  // namespace

void repeat_if_asked(Reals& values) {
  // A prime, so that rows and lanes still differ.
  constexpr std::size_t kPeriod = 11;
  if (!are_inputs_to_repeat()) return;
  for (std::size_t i = kPeriod; i < values.size(); ++i) values[i] = values[i - kPeriod];
}

Ints shape_in(Layout layout, const Ints& shape) {
  if (layout == Layout::Scalar) return {};
  return takes_a_part(layout) && shape.size() == 1 ? Ints{2, shape[0] / 2} : shape;
}

std::vector<Family> families_of(const std::vector<std::string>& dtypes) {
  using enum DType;
  static const std::vector<Family> kinds{{Float64, Float32, Float16, BFloat16},
                                         {Complex128, Complex64, Complex32},
                                         {Int64, Int32, Int16, Int8},
                                         {Int64, UInt8},
                                         {Int64, Bool}};
  const auto is_left_out = [&](DType dtype) {
    return std::find(dtypes.begin(), dtypes.end(), name_of(dtype)) == dtypes.end();
  };
  std::vector<Family> families;
  for (Family family : kinds) {
    // There int64 is only the reference.
    if (family.size() == 2 && is_left_out(family[1])) continue;
    std::erase_if(family, is_left_out);
    if (!family.empty()) families.push_back(std::move(family));
  }
  return families;
}

Inputs draw_inputs(const std::vector<InputSpec>& specs, const Family& family, Ranges ranges) {
  Inputs inputs;
  for (const auto& spec : specs) inputs.arguments.push_back(draw(spec, family, ranges));
  return inputs;
}

std::vector<Reals> draw_direction(const Inputs& inputs) {
  std::vector<Reals> direction;
  for (const auto& argument : inputs.arguments) {
    const std::size_t count = argument.values.size();
    Reals& change = direction.emplace_back(argument.is_continuous ? draw_short(count, -1, 1) : Reals(count));
    for (std::size_t i = 0; i < count; ++i) change[i] *= argument.values[i];
    if (argument.is_hermitian) make_hermitian(change, argument.shape);
  }
  return direction;
}

Inputs moved(Inputs inputs, const std::vector<Reals>& direction, double step) {
  for (std::size_t argument = 0; argument < direction.size(); ++argument) {
    Reals& values = inputs.arguments[argument].values;
    for (std::size_t i = 0; i < values.size(); ++i) values[i] += step * direction[argument][i];
  }
  return inputs;
}

Tensor make_tensor(const Ints& shape, const Reals& values, DType dtype, Layout layout,
                   const std::string& device) {
  const auto placed = [&](const Tensor& tensor) {
    return device.empty() ? tensor : op("_to_copy", tensor, named("device", device.c_str()));
  };
  if (layout == Layout::Contiguous || shape.empty() || (layout == Layout::ChannelsLast && shape.size() < 4)) {
    const Tensor tensor = libtorch::allocate(shape, dtype);
    write_numbers(values, tensor);
    return placed(tensor);
  }
  const Ints strides = strides_for(shape, layout);
  const std::int64_t offset = layout == Layout::ChannelsLast ? 0 : 1;
  const Tensor storage = poisoned({offset + strides[0] * shape[0]}, dtype);
  const Tensor view = op("as_strided", storage, shape, strides, offset);
  if (are_inputs_to_repeat()) {
    op("copy_", view, make_tensor(shape, values, dtype, Layout::Contiguous, ""));
  } else {
    write_numbers(values, view);
    recorder::forget(view);
    recorder::forget(storage);
  }
  return device.empty() ? view : op("as_strided", placed(storage), shape, strides, offset);
}

}  // namespace vt::ops
