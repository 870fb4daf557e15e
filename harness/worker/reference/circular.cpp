#include "harness/worker/reference/circular.h"

#include <array>
#include <cmath>
#include <numbers>

namespace vt {
namespace {

#if defined(_WIN32) && defined(__x86_64__)
constexpr bool kLibraryReducesExactly = false;
#else
constexpr bool kLibraryReducesExactly = true;
#endif

// The binary digits of 1 / (2 pi), after a word of zeros.
constexpr std::array<std::uint64_t, 20> kTurnsPerRadian{0,
                                                        0x28be60db9391054a,
                                                        0x7f09d5f47d4d3770,
                                                        0x36d8a5664f10e410,
                                                        0x7f9458eaf7aef158,
                                                        0x6dc91b8e909374b8,
                                                        0x01924bba82746487,
                                                        0x3f877ac72c4a69cf,
                                                        0xba208d7d4baed121,
                                                        0x3a671c09ad17df90,
                                                        0x4e64758e60d4ce7d,
                                                        0x272117e2ef7e4a0e,
                                                        0xc7fe25fff7816603,
                                                        0xfbcbc462d6829b47,
                                                        0xdb4d9fb3c9f2c26d,
                                                        0xd3d18fd9a797fa8b,
                                                        0x5d49eeb1faf97c5e,
                                                        0xcf41ce7de294a4ba,
                                                        0x9afed7ec47e35742,
                                                        0x1580cc11bf1edaea};

// The 64 digits that follow the first `skipped` after the point.
std::uint64_t digits_after(int skipped) {
  const std::size_t word = (skipped + 64) / 64;
  const unsigned shift = (skipped + 64) % 64;
  return kTurnsPerRadian.at(word) << shift | (shift == 0 ? 0 : kTurnsPerRadian.at(word + 1) >> (64 - shift));
}

bool needs_reducing(Real angle) {
  return !kLibraryReducesExactly && std::isfinite(angle) && std::fabs(angle) >= 1;
}

Real sine_after(unsigned more_quarters, Real angle) {
  const auto [own_quarters, rest] = reduce_angle(static_cast<double>(std::fabs(angle)));
  const unsigned quarters = own_quarters + more_quarters;
  return (quarters % 4 < 2 ? 1 : -1) * (quarters % 2 == 0 ? std::sin(rest) : std::cos(rest));
}

}  // namespace

// Payne and Hanek's method: the leading digits of 1 / (2 pi) add only whole turns, so they are skipped.
ReducedAngle reduce_angle(double angle) {
  using Fraction = __uint128_t;  // of a turn
  const int exponent = std::ilogb(angle) - 52;
  const auto whole = static_cast<Fraction>(std::ldexp(angle, -exponent));
  const Fraction turn = (whole * digits_after(exponent) << 64U) + whole * digits_after(exponent + 64) +
                        (whole * digits_after(exponent + 128) >> 64U);
  const Fraction quarters = (turn + (Fraction{1} << 125U)) >> 126U;
  const auto rest = static_cast<__int128_t>(turn - (quarters << 126U));
  return {static_cast<unsigned>(quarters),
          std::ldexp(static_cast<Real>(rest), -127) * std::numbers::pi_v<Real>};
}

Real sine(Real angle) {
  return needs_reducing(angle) ? sine_after(angle < 0 ? 2 : 0, angle) : std::sin(angle);
}
Real cosine(Real angle) { return needs_reducing(angle) ? sine_after(1, angle) : std::cos(angle); }
Real tangent(Real angle) { return needs_reducing(angle) ? sine(angle) / cosine(angle) : std::tan(angle); }

}  // namespace vt
