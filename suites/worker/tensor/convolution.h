#pragma once

#include "suites/worker/suite.h"

namespace vt {

// A 2-D convolution of small whole numbers, so that every direct or gemm-based algorithm is exact.
struct Convolution {
  Convolution(const Ints& input_shape, const Ints& weight_shape, int64_t step, int64_t border)
      : input(random_integers(input_shape, -3, 3)),
        weight(random_integers(weight_shape, -3, 3)),
        bias(random_integers({weight_shape[0]}, -3, 3)),
        stride{step, step},
        padding{border, border},
        groups(input_shape[1] / weight_shape[1]) {}

  [[nodiscard]] Array expected() const {
    const auto extent = [&](int axis) {
      return (input.shape[axis] + 2 * padding[0] - weight.shape[axis]) / stride[0] + 1;
    };
    return tabulate({input.shape[0], weight.shape[0], extent(2), extent(3)},
                    [&](const Ints& out) { return element(out); });
  }

  Array input;
  Array weight;
  Array bias;
  Ints stride;
  Ints padding;
  int64_t groups;

 private:
  [[nodiscard]] Real element(const Ints& out) const {
    const int64_t first_channel = out[1] / (weight.shape[0] / groups) * weight.shape[1];
    Real sum = bias.real(out[1]);
    for (int64_t channel = 0; channel < weight.shape[1]; ++channel) {
      for (int64_t tap = 0; tap < weight.shape[2] * weight.shape[3]; ++tap) {
        const int64_t dy = tap / weight.shape[3];
        const int64_t dx = tap % weight.shape[3];
        const int64_t y = out[2] * stride[0] + dy - padding[0];
        const int64_t x = out[3] * stride[0] + dx - padding[0];
        if (y < 0 || x < 0 || y >= input.shape[2] || x >= input.shape[3]) continue;
        sum += input.at({out[0], first_channel + channel, y, x}) * weight.at({out[1], channel, dy, dx});
      }
    }
    return sum;
  }
};

}  // namespace vt
