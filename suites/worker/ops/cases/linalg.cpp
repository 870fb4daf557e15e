// LAPACK. Results that are not unique, such as eigenvectors, are multiplied back or squared.

#include "suites/worker/ops/table.h"

namespace vt::ops {

const bool kLuAdded = add_table(
    {.needs = "lapack", .relies_on = "blas/gem* blas/lu/* blas/solve/* blas/triangular/*", .rows = R"rows(
WC   {linalg_inv|linalg_det|linalg_slogdet}(m[2,4,4])
W    logdet(h[4,4])
WC   linalg_solve(m[2,4,4], x[2,4,3])
WC   linalg_solve_triangular(m[4,4], x[4,4], upper=True, left={True|False})
WC   linalg_lu(m[2,4,5])
WC   f = linalg_lu_factor(m[4,4]); @linalg_lu_solve(part(f, 0), part(f, 1), x[4,2], adjoint={False|True})
WC   f = linalg_lu_factor(flip(M[4,4], [0])); @lu_unpack(part(f, 0), part(f, 1))
W    linalg_tensorsolve(view(m[4,4], [2,2,4]), x[2,2])
)rows"});

const bool kCholeskyAdded =
    add_table({.needs = "lapack", .relies_on = "blas/gem* blas/cholesky/* blas/triangular/*", .rows = R"rows(
WC   linalg_cholesky(h[2,4,4])
WC   cholesky_inverse({linalg_cholesky(h[4,4])|linalg_cholesky(H[2,4,4], upper=True), True})
WC   cholesky_solve(x[4,2], tril(m[4,4]))
)rows"});

const bool kLdlAdded = add_table({.needs = "lapack", .relies_on = "blas/gem* blas/ldl/*", .rows = R"rows(
WC   f = linalg_ldl_factor(H[4,4], hermitian=True); @linalg_ldl_solve(part(f, 0), part(f, 1), X[4,2], hermitian=True)
)rows"});

const bool kQrAdded = add_table({.needs = "lapack", .relies_on = "blas/gem* blas/qr/*", .rows = R"rows(
WC   a = m[5,4]; f = @linalg_qr(a); mm(part(f, 0), part(f, 1)), abs(part(f, 0)) == a
WC   f = geqrf(M[5,4]); abs(@ormqr(part(f, 0), part(f, 1), x[5,3]))
WC   linalg_householder_product(s[5,3], s[3])
)rows"});

const bool kSvdAdded = add_table({.needs = "lapack", .relies_on = "blas/gem* blas/svd/*", .rows = R"rows(
WC   {linalg_pinv|linalg_cond|linalg_svdvals}(m[2,4,4])
WC   a = m[5,4]; f = @linalg_svd(a, False); mm(mul(part(f, 0), part(f, 1)), part(f, 2)), part(f, 1) == a
WC   linalg_matrix_rank(M[4,5])
WC   linalg_matrix_norm(m[4,5], {'fro'|'nuc'|1|2})
)rows"});

const bool kEighAdded = add_table({.needs = "lapack", .relies_on = "blas/gem* blas/eigh/*", .rows = R"rows(
WC   linalg_eigvalsh(h[2,4,4])
WC   a = h[4,4]; f = @linalg_eigh(a); v = part(f, 1); mm(mul(v, part(f, 0)), mH(v)), abs(v) == a
)rows"});

const bool kEigAdded =
    add_table({.needs = "lapack", .relies_on = "blas/gem* blas/eig/* blas/lu/* blas/solve/*", .rows = R"rows(
WC   a = m[4,4]; f = @linalg_eig(a); v = part(f, 1); real(mm(mul(v, part(f, 0)), linalg_inv(v))) == real(a)
WC   sort(abs(@linalg_eigvals(m[4,4])))[0]
)rows"});

const bool kLeastSquaresAdded =
    add_table({.needs = "lapack", .relies_on = "blas/gem* blas/lstsq/*", .rows = R"rows(
WC   linalg_lstsq(M[6,4], X[6,2], driver={'gels'|'gelsy'|'gelsd'|'gelss'})[:2]
)rows"});

const bool kPowersAdded = add_table({.needs = "lapack", .relies_on = "blas/gem*", .rows = R"rows(
WC   linalg_matrix_power(s[4,4], {3|5})
# Each range of norms takes another polynomial, and a batch takes another path.
# It takes 16-bit types too, but PyTorch gives NaN for them.
WC   linalg_matrix_exp(mul({S[5,5], 0.01|S[5,5], 0.1|S[5,5], 0.3|S[5,5], 1|s[2,3,3], 1}))
WC   a = S[4,4]; mm(@linalg_matrix_exp(a), linalg_matrix_exp(neg(a))) == eye(4, dtype=T)
WC   linalg_vander(x[5], N=4)
)rows"});

}  // namespace vt::ops
