// dot, gemv, gemm and bmm.
//
// An element may err by kProductUlps in the last place of |alpha| |A| |B| + |beta| |C|. Terms of
// random sign leave about 1 there at any length, and a complex product and the scaling by alpha 2
// each. Inputs cut to 10 mantissa bits leave thousands.

#include "suites/worker/suite.h"

namespace vt {
namespace {

constexpr Real kProductUlps = 8;

enum class Form { Plain, Transposed, Padded, Adjoint };

const char* form_name(Form form) {
  return form == Form::Plain        ? "plain"
         : form == Form::Transposed ? "transposed"
         : form == Form::Padded     ? "padded"
                                    : "conjugate-transposed";
}

// The same matrix in each of the layouts that reach BLAS as another flag or leading dimension.
Tensor in_form(const Array& matrix, DType dtype, Form form) {
  const auto rows = matrix.shape[0];
  const auto columns = matrix.shape[1];
  if (form == Form::Plain) return to_tensor(matrix, dtype);
  if (form == Form::Padded) return to_strided_tensor(matrix, dtype, {columns + 3, 1}, 1);
  if (form == Form::Transposed) return to_strided_tensor(matrix, dtype, {1, rows}, 0);
  return op("conj", to_strided_tensor(conjugate(matrix), dtype, {1, rows}, 0));
}

// alpha A B + beta C, and the size of its terms.
struct Gemm {
  Gemm(const Array& a, const Array& b) : value(product(a, b)), size(product(magnitudes(a), magnitudes(b))) {}

  Gemm scaled(Number alpha, Number beta, const Array& c) const {
    Gemm result = *this;
    result.value = sum_of(alpha, value, beta, c);
    result.size = sum_of(std::abs(alpha), size, std::abs(beta), magnitudes(c));
    return result;
  }

  void expect(const Tensor& actual, DType dtype, const Ints& shape, const std::string& what = "") const {
    expect_close(actual, dtype, reshaped(value, shape), {.ulps = kProductUlps, .floors = &size}, what);
  }

  Array value;
  Array size;
};

Arg scalar(Number value) {
  const auto real = static_cast<double>(value.real());
  return value.imag() == 0 ? Arg(real) : Arg(real, static_cast<double>(value.imag()));
}

Number alpha_for(DType dtype) { return {0.75, is_complex(dtype) ? -0.5 : 0}; }
Number beta_for(DType dtype) { return {-1.25, is_complex(dtype) ? 0.25 : 0}; }

void check_dot(DType dtype) {
  for (const int64_t length : {0, 1, 2, 7, 33, 257, 1031}) {
    const Array x = random_array({length}, dtype);
    const Array y = random_array({length}, dtype);
    const Gemm plain(reshaped(x, {1, length}), reshaped(y, {length, 1}));
    const Gemm conjugated(reshaped(conjugate(x), {1, length}), reshaped(y, {length, 1}));
    for (const int64_t stride : {1, 3}) {
      const Tensor left = to_strided_tensor(x, dtype, {stride}, stride - 1);
      const Tensor right = to_strided_tensor(y, dtype, {stride == 1 ? 1 : 2}, 0);
      const std::string what = "stride " + std::to_string(stride);
      plain.expect(op("dot", left, right), dtype, {}, what);
      conjugated.expect(op("vdot", left, right), dtype, {}, what);
    }
  }
  // Beyond 10,000 elements OpenBLAS shares the sum between threads.
  const Array whole = random_integers({10111}, -8, 8, is_complex(dtype));
  const Tensor x = to_tensor(whole, dtype);
  expect_exact(op("dot", x, x), dtype,
               reshaped(product(reshaped(whole, {1, 10111}), reshaped(whole, {10111, 1})), {}));
}

void check_gemv(DType dtype) {
  for (const Ints& shape : {Ints{1, 1}, Ints{5, 1}, Ints{1, 9}, Ints{7, 13}, Ints{33, 18}, Ints{101, 131}}) {
    const Array a = random_array(shape, dtype);
    const Array x = random_array({shape[1], 1}, dtype);
    const Array y = random_array({shape[0], 1}, dtype);
    const Gemm plain(a, x);
    const Gemm scaled = plain.scaled(alpha_for(dtype), beta_for(dtype), y);
    for (const Form form : {Form::Plain, Form::Transposed, Form::Padded}) {
      const Tensor matrix = in_form(a, dtype, form);
      for (const int64_t stride : {1, 2}) {
        const std::string what = std::string(form_name(form)) + ", stride " + std::to_string(stride);
        const Tensor vector = to_strided_tensor(reshaped(x, {shape[1]}), dtype, {stride}, 0);
        const Tensor sum = to_strided_tensor(reshaped(y, {shape[0]}), dtype, {2 * stride - 1}, 0);
        scaled.expect(op("addmv_", sum, matrix, vector, scalar(beta_for(dtype)), scalar(alpha_for(dtype))),
                      dtype, {shape[0]}, what);
        plain.expect(op("addmv_", poisoned({shape[0]}, dtype), matrix, vector, 0), dtype, {shape[0]},
                     what + ", beta = 0 over NaN");
      }
    }
  }
}

void check_gemm(DType dtype) {
  // Rows, inner, columns: below and above the register tiles, then past each cache block (up to 768).
  const std::vector<Ints> sizes{{1, 1, 1},   {2, 0, 3},   {3, 5, 2},   {16, 8, 16}, {17, 31, 9},
                                {33, 9, 65}, {787, 3, 2}, {3, 787, 5}, {2, 3, 787}};
  std::vector<Form> forms{Form::Plain, Form::Transposed};
  if (is_complex(dtype)) forms.push_back(Form::Adjoint);
  for (const auto& size : sizes) {
    const Ints shape{size[0], size[2]};
    const Array a = random_array({size[0], size[1]}, dtype);
    const Array b = random_array({size[1], size[2]}, dtype);
    const Array c = random_array(shape, dtype);
    const Gemm plain(a, b);
    for (const Form left : forms) {
      const Tensor matrix = in_form(a, dtype, left);
      for (const Form right : forms) {
        plain.expect(op("addmm_", poisoned(shape, dtype), matrix, in_form(b, dtype, right), 0), dtype, shape,
                     std::string(form_name(left)) + " times " + form_name(right) + ", beta = 0 over NaN");
      }
    }
    for (const Number beta : {Number(1), beta_for(dtype)}) {
      const Form form = beta == Number(1) ? Form::Transposed : Form::Padded;
      plain.scaled(alpha_for(dtype), beta, c)
          .expect(op("addmm_", in_form(c, dtype, form), in_form(a, dtype, Form::Padded),
                     in_form(b, dtype, form), scalar(beta), scalar(alpha_for(dtype))),
                  dtype, shape, std::string(form_name(form)) + ", with alpha and beta");
    }
  }
}

// Large enough for the blocked, threaded kernels, which small products bypass.
void check_large_gemm(DType dtype) {
  expect_exact_large_product(dtype, 67, 131, 129);
  if (is_complex(dtype)) {
    expect_exact_large_product(dtype, 257, 263, 261);
  } else {
    expect_exact_large_product(dtype, 515, 523, 521);
  }
  // Each side in turn is as long as a wide layer's. A BLAS has one source for all dtypes, so `ops`, which
  // compares those, would miss a fault in it.
  const int64_t length = is_complex(dtype) ? 4099 : 8200;
  expect_exact_large_product(dtype, length, 13, 11);
  expect_exact_large_product(dtype, 13, length, 11);
  expect_exact_large_product(dtype, 13, 11, length);
}

void check_bmm(DType dtype) {
  // Below 400 multiplications PyTorch uses its own loop, and above it BLAS.
  for (const Ints& size : {Ints{3, 4, 5}, Ints{17, 13, 11}}) {
    const Array a = random_array({3, size[0], size[1]}, dtype);
    const Array b = random_array({3, size[1], size[2]}, dtype);
    const Array c = random_array({3, size[0], size[2]}, dtype);
    const Tensor right = to_strided_tensor(b, dtype, {size[1] * size[2], 1, size[1]}, 0);
    const Tensor plain = op("bmm", to_tensor(a, dtype), to_tensor(b, dtype));
    const Tensor scaled = op("baddbmm", to_tensor(c, dtype), to_tensor(a, dtype), right,
                             scalar(beta_for(dtype)), scalar(alpha_for(dtype)));
    for (int batch = 0; batch < 3; ++batch) {
      const Gemm expected(slab(a, batch), slab(b, batch));
      expected.expect(op("select.int", plain, 0, batch), dtype, {size[0], size[2]}, "of bmm");
      expected.scaled(alpha_for(dtype), beta_for(dtype), slab(c, batch))
          .expect(op("select.int", scaled, 0, batch), dtype, {size[0], size[2]}, "of baddbmm");
    }
  }
}

// Sums stay within what the dtype holds exactly, so any order of accumulation is right.
void check_whole_gemm(DType dtype) {
  const Array a = random_integers({37, 61}, -2, 2);
  const Array b = random_integers({61, 35}, -2, 2);
  const Array expected = product(a, b);
  for (const Form form : {Form::Plain, Form::Transposed}) {
    expect_exact(op("mm", to_tensor(a, dtype), in_form(b, dtype, form)), dtype, expected, form_name(form));
  }
}

VT_CHECK_TABLE {
  const std::string dot_fix =
      "A complex dot of 0 or garbage means that PyTorch and its BLAS disagree on how Fortran returns a "
      "complex number (cdotu_, zdotc_). Rebuild with PYTORCH_BLAS_USE_CBLAS_DOT=ON and link CBLAS.";
  add_for_each(kWideFloatTypes, {.id = "blas/dot"}, check_dot);
  add_for_each(kComplexTypes, {.id = "blas/dot", .fix = dot_fix}, check_dot);
  add_for_each(kBlasTypes, {.id = "blas/gemv"}, check_gemv);
  add_for_each(kBlasTypes, {.id = "blas/gemm"}, check_gemm);
  add_for_each(kBlasTypes, {.id = "blas/gemm-large", .relies_on = "blas/gemm/@"}, check_large_gemm);
  add_for_each(kBlasTypes, {.id = "blas/bmm", .relies_on = "blas/gemm*/@"}, check_bmm);
  add_for_each({BFloat16, Int32, Int64}, {.id = "blas/gemm"}, check_whole_gemm);
}

// Summed in bfloat16, the total would stop at 256.
VT_CHECK(.id = "blas/dot/bfloat16") {
  const Tensor ones = to_tensor(random_integers({1000}, 1, 1), BFloat16);
  expect_exact(op("dot", ones, ones), BFloat16, Array({}, {1000}));
}

}  // namespace
}  // namespace vt
