// LAPACK's factorisations and solvers, judged by the equations that define them. matrix.h gives
// the scaled residual. A double computed as a float scores millions, and a float with 10 mantissa
// bits hundreds.

#include "harness/worker/runner/process_state.h"
#include "suites/worker/suite.h"

namespace vt {
namespace {

// Elimination and Householder steps leave about 1.
constexpr Real kDirect = 8;
// QR iterations apply several rotations to each element, and stop at a few epsilon.
constexpr Real kIterative = 24;

// 133 is past the sizes (32, 64, 128) at which LAPACK changes to blocked algorithms.
const Ints kDirectSizes{1, 6, 37, 133};
// Divide and conquer starts past 25.
const Ints kIterativeSizes{1, 6, 41};

enum class Symmetry { Plain, Hermitian };

struct Problem {
  DType dtype;
  int64_t size;

  [[nodiscard]] Array general(int64_t rows, int64_t columns) const {
    return random_array({rows, columns}, dtype);
  }
  [[nodiscard]] Array right_hand_sides() const { return general(size, 3); }
  [[nodiscard]] Tensor tensor(const Array& array) const { return to_tensor(array, dtype); }

  [[nodiscard]] Array symmetric(Symmetry symmetry, Real shift = 0) const {
    const bool hermitian = symmetry == Symmetry::Hermitian;
    Array a = general(size, size);
    for (int64_t i = 0; i < size; ++i) {
      for (int64_t j = 0; j < i; ++j) a.at(j, i) = hermitian ? std::conj(a.at(i, j)) : a.at(i, j);
      if (hermitian) a.at(i, i) = round_to(a.at(i, i).real() + shift, dtype);
    }
    return a;
  }

  // A random matrix's eigenvalues lie within 2 sqrt(n) of zero, so this is well conditioned.
  [[nodiscard]] Real dominant() const { return std::ceil(4 * std::sqrt(static_cast<Real>(size))); }

  [[nodiscard]] Array well_conditioned(int64_t rows) const {
    Array a = general(rows, size);
    for (int64_t i = 0; i < std::min(rows, size); ++i) a.at(i, i) = dominant();
    return a;
  }

  void expect_factors(Factors factors, const Array& a, Real limit, const std::string& what) const {
    expect_same_product(factors, {a}, dtype, frobenius_norm(a), limit, what);
  }

  void expect_orthonormal(const Array& q, Real limit, const std::string& what) const {
    expect_factors({adjoint(q), q}, identity(q.shape.at(1)), limit, what);
  }

  // ||A|| ||X|| in Frobenius norms overstates the terms of A X by sqrt(n).
  void expect_solves(const Array& a, const Tensor& solution, const Array& b, Real limit = kDirect) const {
    const Array x = to_array(solution);
    const Real scale = frobenius_norm(a) * frobenius_norm(x) / std::sqrt(static_cast<Real>(size));
    expect_same_product({a, x}, {b}, dtype, scale, limit, "A X = B");
  }
};

void check_lu(const Problem& p) {
  const Array a = p.general(p.size, p.size);
  const Tensors plu = outputs("linalg_lu", p.tensor(a));
  const Array lower = to_array(plu.at(1));
  const Array upper = to_array(plu.at(2));
  // Elimination errs in proportion to the factors, which pivoting lets grow a little.
  const Real scale = frobenius_norm(lower) * frobenius_norm(upper) / std::sqrt(static_cast<Real>(p.size));
  expect_same_product({to_array(plu[0]), lower, upper}, {a}, p.dtype, scale, kDirect, "P L U = A");
  // Complex pivots are chosen by |re| + |im|, which allows sqrt(2).
  for (const auto& value : lower.values) {
    if (std::norm(value) > 2.01)
      fail(libtorch::last_call() + ": L has an element above 1, so rows were not pivoted");
  }
}

void check_solve(const Problem& p) {
  // With its rows reversed, the matrix needs pivoting and is still well conditioned.
  const Array dominant = p.well_conditioned(p.size);
  const Array a =
      tabulate(dominant.shape, [&](const Ints& i) { return dominant.at(p.size - 1 - i[0], i[1]); });
  const Array b = p.right_hand_sides();
  p.expect_solves(a, op("linalg_solve", p.tensor(a), p.tensor(b)), b);
  const Tensors lu = outputs("linalg_lu_factor", p.tensor(a));
  p.expect_solves(a, op("linalg_lu_solve", lu.at(0), lu.at(1), p.tensor(b)), b);
  p.expect_solves(a, op("linalg_inv", p.tensor(a)), identity(p.size));
}

void check_triangular(const Problem& p) {
  const Array upper = upper_triangle(p.well_conditioned(p.size));
  const Array b = p.right_hand_sides();
  p.expect_solves(upper, op("linalg_solve_triangular", p.tensor(upper), p.tensor(b), true), b);
  const Array lower = transpose(upper);
  p.expect_solves(lower, op("linalg_solve_triangular", op("t", p.tensor(upper)), p.tensor(b), false), b);
  const Tensor from_right =
      op("linalg_solve_triangular", p.tensor(upper), p.tensor(transpose(b)), true, false);
  p.expect_factors({to_array(from_right), upper}, transpose(b), kDirect, "X A = B");
}

void check_cholesky(const Problem& p) {
  const Array a = p.symmetric(Symmetry::Hermitian, p.dominant());
  const Array b = p.right_hand_sides();
  const Tensor factor = op("linalg_cholesky", p.tensor(a));
  p.expect_factors({to_array(factor), adjoint(to_array(factor))}, a, kDirect, "L L^H = A");
  p.expect_solves(a, op("cholesky_solve", p.tensor(b), factor), b);
  p.expect_solves(a, op("cholesky_inverse", factor), identity(p.size));
  Array indefinite = a;
  indefinite.at(p.size / 2, p.size / 2) = -1;
  const int64_t first_bad_minor = p.size / 2 + 1;
  expect_exact(outputs("linalg_cholesky_ex", p.tensor(indefinite)).at(1), Int32,
               Array({}, {static_cast<Real>(first_bad_minor)}), "the error code for an indefinite matrix");
}

void check_ldl(const Problem& p) {
  for (const bool hermitian : {false, true}) {
    if (hermitian && !is_complex(p.dtype)) continue;
    const Array a = p.symmetric(hermitian ? Symmetry::Hermitian : Symmetry::Plain);
    const Array b = p.right_hand_sides();
    const Tensors factors = outputs("linalg_ldl_factor", p.tensor(a), hermitian);
    // Bunch-Kaufman pivoting lets the factors grow more than partial pivoting does.
    p.expect_solves(a, op("linalg_ldl_solve", factors.at(0), factors.at(1), p.tensor(b), hermitian), b,
                    kIterative);
  }
}

void check_qr(const Problem& p) {
  const Array a = p.general(p.size + 4, p.size);
  const Tensors qr = outputs("linalg_qr", p.tensor(a));
  const Array q = to_array(qr.at(0));
  const Array r = upper_triangle(to_array(qr.at(1)));
  p.expect_factors({q, r}, a, kDirect, "Q R = A");
  p.expect_orthonormal(q, kDirect, "Q^H Q = I");

  const Tensors packed = outputs("geqrf", p.tensor(a));
  const Tensor rotated = op("ormqr", packed.at(0), packed.at(1), p.tensor(a), true, true);
  p.expect_factors({to_array(rotated)}, upper_triangle(to_array(packed[0])), kDirect, "Q^H A = R");
}

void expect_sorted(const Array& values, Real direction, const std::string& what) {
  for (int64_t i = 1; i < values.size(); ++i) {
    expect_that(direction * (values.real(i) - values.real(i - 1)) >= 0, libtorch::last_call() + ": " + what);
  }
}

void expect_same_values(const Problem& p, const Tensor& alone, const Array& with_vectors) {
  p.expect_factors({diagonal(to_array(alone))}, diagonal(with_vectors), kIterative,
                   "the same values without vectors");
}

void check_svd(const Problem& p) {
  for (const Array& a : {p.general(p.size + 3, p.size), p.general(p.size / 2 + 1, p.size + 2)}) {
    const Tensors usv = outputs("linalg_svd", p.tensor(a), false);
    const Array u = to_array(usv.at(0));
    const Array s = to_array(usv.at(1));
    const Array vh = to_array(usv.at(2));
    p.expect_factors({u, diagonal(s), vh}, a, kIterative, "U S V^H = A");
    p.expect_orthonormal(u, kIterative, "U^H U = I");
    p.expect_orthonormal(adjoint(vh), kIterative, "V^H V = I");
    expect_sorted(s, -1, "the singular values are not in descending order");
    expect_same_values(p, op("linalg_svdvals", p.tensor(a)), s);
  }
}

void check_eigh(const Problem& p) {
  const Array a = p.symmetric(Symmetry::Hermitian);
  for (const char* triangle : {"L", "U"}) {
    const Tensors result = outputs("linalg_eigh", p.tensor(a), triangle);
    const Array values = to_array(result.at(0));
    const Array vectors = to_array(result.at(1));
    p.expect_factors({vectors, diagonal(values), adjoint(vectors)}, a, kIterative, "V W V^H = A");
    p.expect_orthonormal(vectors, kIterative, "V^H V = I");
    expect_sorted(values, 1, "the eigenvalues are not in ascending order");
    expect_same_values(p, op("linalg_eigvalsh", p.tensor(a), triangle), values);
  }
}

void check_eig(const Problem& p) {
  const Array a = p.general(p.size, p.size);
  const Tensors result = outputs("linalg_eig", p.tensor(a));
  const Array vectors = to_array(result.at(1));
  expect_same_product({a, vectors}, {vectors, diagonal(to_array(result[0]))}, p.dtype, frobenius_norm(a),
                      kIterative, "A V = V W");
  const Array lengths = tabulate({p.size, 1}, [&](const Ints& i) {
    Real sum = 0;
    for (int64_t row = 0; row < p.size; ++row) sum += std::norm(vectors.at(row, i[0]));
    return sum;
  });
  p.expect_factors({lengths}, random_integers({p.size, 1}, 1, 1), kDirect, "|v| = 1");
}

void check_least_squares(const Problem& p) {
  const Array a = p.well_conditioned(p.size + 5);
  const Array b = p.general(p.size + 5, 3);
  const Real scale = frobenius_norm(a) * frobenius_norm(b) / std::sqrt(static_cast<Real>(p.size));
  // Up to this size dgelsd does not divide and conquer, and so needs next to no integer workspace.
  constexpr int64_t kLargestUndivided = 25;
  const bool gelsd_overruns =
      p.dtype == Float64 && p.size > kLargestUndivided && dgelsd_hides_its_workspace();
  for (const char* driver : {"gels", "gelsy", "gelsd", "gelss"}) {
    if (gelsd_overruns && driver == std::string("gelsd")) continue;
    const Array x = to_array(op("linalg_lstsq", p.tensor(a), p.tensor(b), named("driver", driver)));
    expect_same_product({adjoint(a), a, x}, {adjoint(a), b}, p.dtype, scale, kIterative,
                        std::string("A^H A X = A^H B (") + driver + ")");
  }
  if (gelsd_overruns) {
    warn(
        "a bug in this LAPACK, not in the build: dgelsd does not report the size of its integer workspace, "
        "as in "
        "Accelerate's legacy interface. So lstsq with that driver can corrupt the heap past 25 columns, and "
        "was not run");
  }
}

void add_lapack(const std::string& name, const Ints& sizes, void (*check)(const Problem&)) {
  add_for_each(kBlasTypes,
               {.id = "blas/" + name, .needs = "lapack", .relies_on = "blas/gem*/@ blas/gem*/float*"},
               [&sizes, check](DType dtype) {
                 for (const int64_t size : sizes) check({dtype, size});
               });
}

VT_CHECK_TABLE {
  add_lapack("lu", kDirectSizes, check_lu);
  add_lapack("solve", kDirectSizes, check_solve);
  add_lapack("triangular", kDirectSizes, check_triangular);
  add_lapack("cholesky", kDirectSizes, check_cholesky);
  add_lapack("qr", kDirectSizes, check_qr);
  add_lapack("ldl", kIterativeSizes, check_ldl);
  add_lapack("svd", kIterativeSizes, check_svd);
  add_lapack("eigh", kIterativeSizes, check_eigh);
  add_lapack("eig", kIterativeSizes, check_eig);
  add_lapack("lstsq", kIterativeSizes, check_least_squares);
}

}  // namespace
}  // namespace vt
