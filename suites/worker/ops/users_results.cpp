#include "suites/worker/ops/users_results.h"

#include <algorithm>
#include <cmath>
#include "suites/worker/ops/users_cases.h"

namespace vt::ops {

void require_numbers(const Trial& wide, const Outputs& other_side) {
  const auto has_numbers = [](const Output& output) { return output.numbers.has_value(); };
  if (std::none_of(wide.outputs.begin(), wide.outputs.end(), has_numbers))
    throw std::invalid_argument("it gives no plain tensor to compare");
  for (std::size_t i = 0; i < other_side.size(); ++i) {
    if (i >= wide.result_count || !other_side[i].numbers || !wide.outputs[i].numbers)
      throw std::invalid_argument("the two sides of its == do not give the same plain tensors");
  }
}

void require_fixed_results(const std::string& name, const Program& program, Inputs& inputs,
                           const Variant& variant) {
  if (name.find("empty") != std::string::npos) throw std::invalid_argument("its result is never written");
  const auto numbers_from = [&](int seed) {
    libtorch::seed(seed);
    Reals all;
    for (const auto& output : Run(program, inputs, variant, false).forward()) {
      if (output.numbers) all.push_back(checksum_of(output.numbers->values));
    }
    return all;
  };
  if (const Reals first = numbers_from(1); first != numbers_from(2) && first == numbers_from(1))
    throw std::invalid_argument(
        "it draws random numbers. Compare a statistic of them, with the options seeded and off-by");
}

void drop_by_products(Trial& on_device, const Trial& wide) {
  const auto is_empty = [](const Output& output) { return output.numbers && output.numbers->values.empty(); };
  for (std::size_t i = 1; i < std::min(on_device.result_count, wide.result_count); ++i) {
    if (is_empty(on_device.outputs[i]) || is_empty(wide.outputs[i])) on_device.outputs[i].numbers.reset();
  }
}

bool suits_finite_difference(const Program& program, const Trial& wide) {
  constexpr double kMostNumbers = 4096;
  const auto is_finite = [](const Output& output) {
    return !output.numbers || std::all_of(output.numbers->values.begin(), output.numbers->values.end(),
                                          [](double value) { return std::isfinite(value); });
  };
  return number_count(program) <= kMostNumbers &&
         std::all_of(wide.outputs.begin(), wide.outputs.end(), is_finite);
}

}  // namespace vt::ops
