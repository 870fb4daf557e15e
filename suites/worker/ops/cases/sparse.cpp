// Sparse tensors, against the same work on dense ones.

#include "suites/worker/ops/table.h"

namespace vt::ops {

const bool kSparseAdded = add_table({.relies_on = "blas/gemm*/*", .is_cpu_only = true, .rows = R"rows(
$half = mul(X[9,19], N[9,19](0,1))
FCIB to_dense(@to_sparse(mul(X[5,7], N[5,7](0,1))))
FC   to_dense(@to_sparse(N[5,7](0,3), 1))
FC   add(N[5,7](0,2), to_sparse(N[5,7](0,3){|, 1}), alpha=2)
WCL  a = $half; to_dense(@{to_sparse_csr|to_sparse_csc}(a)) == a
WCL  a = $half; d = x[19,7]; @_sparse_mm(to_sparse(a), d) == mm(a, d)
WC   a = $half; d = X[19,7]; @mm(to_sparse_csr(a), d) == mm(a, d)
WC   a = $half; to_dense(@_sparse_sparse_matmul(to_sparse(a), to_sparse(t(a)))) == mm(a, t(a))
W    a = $half; e = $half; to_dense(@{add|mul}(to_sparse(a), to_sparse(e)))
W    a = $half; to_dense(@_sparse_sum(to_sparse(a), [1])) == sum(a, [1])
W    to_dense(@{_sparse_softmax|_sparse_log_softmax}(to_sparse($half), 1))
W    to_dense(@coalesce(_sparse_coo_tensor_unsafe(i[2,19](4), X[19], [4,4], dtype=T)))
F    _sparse_mm(to_sparse_csr(mul(p[9,19], N[9,19](0,1))), d[19,{71|5|15|2}], {'sum'|'mean'|'amax'|'amin'})
W    to_dense(@sparse_sampled_addmm(to_sparse_csr($half), {x[9,37], x[37,19]|X[9,7], X[7,19]}, beta=2, alpha=3))
C    to_dense(@sparse_sampled_addmm(to_sparse_csr($half), X[9,37], X[37,19], beta=2, alpha=3))
)rows"});

}  // namespace vt::ops
