#include "suites/worker/suite.h"

namespace vt {
namespace {

// In ULP of the output's root mean square. A fast transform errs by about sqrt(log n) on average,
// Bluestein's three transforms by twice that, and the worst of hundreds of elements by four times.
constexpr Real kFftUlps = 24;

void expect_spectrum(const Tensor& actual, DType dtype, const Array& expected) {
  const Real typical = frobenius_norm(expected) / std::sqrt(static_cast<Real>(expected.size()));
  expect_close(actual, dtype, expected, {.ulps = kFftUlps, .floor = typical});
}

// Powers of two, mixed radices and primes each take another algorithm.
const Ints kFftLengths{1, 8, 30, 64, 127, 256};

void check_complex_fft(DType dtype) {
  for (const int64_t length : kFftLengths) {
    const Array signal = random_array({2, length}, dtype);
    const Array spectrum = fourier_transform(signal);
    expect_spectrum(op("fft_fft", to_tensor(signal, dtype)), dtype, spectrum);
    expect_spectrum(op("fft_ifft", to_tensor(rounded(spectrum, dtype), dtype)), dtype, signal);
  }
  const Array image = random_array({6, 10}, dtype);
  expect_spectrum(op("fft_fft2", to_tensor(image, dtype)), dtype,
                  transpose(fourier_transform(transpose(fourier_transform(image)))));
}

void check_real_fft(DType dtype) {
  const DType complex = dtype == Float32 ? Complex64 : Complex128;
  for (const int64_t length : kFftLengths) {
    const Array signal = random_array({2, length}, dtype);
    const Array whole = fourier_transform(signal);
    const Array half = tabulate({2, length / 2 + 1}, [&](const Ints& i) { return whole.at(i[0], i[1]); });
    expect_spectrum(op("fft_rfft", to_tensor(signal, dtype)), complex, half);
    expect_spectrum(op("fft_irfft", to_tensor(rounded(half, complex), complex), length), dtype, signal);
  }
}

VT_CHECK_TABLE {
  const Check check{
      .id = "blas/fft",
      .fix =
          "FFT comes from MKL, or else from third_party/pocketfft. Check out the submodules "
          "(git submodule update --init --recursive), or repair the MKL, and rebuild from clean."};
  add_for_each(kComplexTypes, check, check_complex_fft);
  add_for_each(kWideFloatTypes, check, check_real_fft);
}

}  // namespace
}  // namespace vt
