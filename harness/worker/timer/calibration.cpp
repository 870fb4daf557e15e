#include "harness/worker/timer/calibration.h"

#include <array>
#include <cstring>
#include <thread>
#include <vector>

namespace vt {
namespace {

// Enough independent sums to fill every multiply-add unit, and few enough for 16 registers.
constexpr int kChains = 12;
constexpr int kRounds = 20000;
volatile float factor = 0.999F;
volatile float sink;

template <typename Vector>
[[gnu::always_inline]] inline void multiply_add() {
  const Vector scale = Vector{} + factor;
  std::array<Vector, kChains> sums{};
  for (int i = 0; i < kChains; ++i) sums[i] += static_cast<float>(i);
  for (int round = 0; round < kRounds; ++round) {
#pragma GCC unroll 12
    for (auto& sum : sums) sum = sum * scale + scale;
  }
  Vector total{};
  for (const auto& sum : sums) total += sum;
  if (total[0] < 0) sink = total[0];
}

using Floats4 = float __attribute__((vector_size(16)));
void multiply_add_4() { multiply_add<Floats4>(); }

#ifdef __x86_64__
using Floats8 = float __attribute__((vector_size(32)));
using Floats16 = float __attribute__((vector_size(64)));
[[gnu::target("avx2,fma")]] void multiply_add_8() { multiply_add<Floats8>(); }
[[gnu::target("avx512f")]] void multiply_add_16() { multiply_add<Floats16>(); }
#endif

channel::PreparedKernel widest_arithmetic() {
  constexpr double kFlopsPerLane = 2.0 * kChains * kRounds;
#ifdef __x86_64__
  __builtin_cpu_init();
  if (__builtin_cpu_supports("avx512f")) return {multiply_add_16, 16 * kFlopsPerLane};
  if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma"))
    return {multiply_add_8, 8 * kFlopsPerLane};
#endif
  return {multiply_add_4, 4 * kFlopsPerLane};
}

// As large as the copy kernel's tensors.
constexpr std::size_t kStreamBytes = std::size_t{4} << 20U;

void stream() {
  static const std::vector<char> source(kStreamBytes, 1);
  static std::vector<char> target(kStreamBytes);
  std::memcpy(target.data(), source.data(), kStreamBytes);
  sink = target[kStreamBytes / 2];
}

// Long enough to meet any other process that wants a core.
constexpr int kTeamRepeats = 100;
int team_size = 1;

void arithmetic_on_every_core() {
  const auto work = [step = widest_arithmetic().step] {
    for (int i = 0; i < kTeamRepeats; ++i) step();
  };
  std::vector<std::thread> team;
  for (int i = 1; i < team_size; ++i) team.emplace_back(work);
  work();
  for (auto& thread : team) thread.join();
}

}  // namespace

channel::PreparedKernel prepare_calibration(const char* id, int threads) {
  if (id == std::string("calibration/memory")) return {stream, 0, 2.0 * kStreamBytes};
  if (id == std::string("calibration/arithmetic")) return widest_arithmetic();
  team_size = threads;
  return {arithmetic_on_every_core, widest_arithmetic().flops * kTeamRepeats * threads};
}

}  // namespace vt
