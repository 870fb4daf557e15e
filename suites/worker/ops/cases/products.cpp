// Matrix products, convolutions, attention and recurrent cells.

#include "suites/worker/ops/table.h"

namespace vt::ops {

const bool kDotsAdded = add_table({.relies_on = "blas/dot/*", .rows = R"rows(
FCI  {dot|vdot}(x[127], x[127]) -- strided
WC   linalg_vecdot(x[19], x[19])
)rows"});

const bool kProductsAdded = add_table({.relies_on = "blas/gemv/* blas/gemm*/*", .rows = R"rows(
$scaled = beta=2, alpha=3
FCI  addmm(x[7,19], {x[7,37]|t(x[37,7])}, {x[37,19]|t(x[19,37])}, $scaled)
F    mm({X[1,131]|t(X[131,1])|X[5,131]}, {X[131,1]|t(X[9,131])|X[131,9]})
FCI  addmv(x[19], {x[19,131]|t(x[131,19])}, x[131], $scaled) -- strided
F    mv({X[19,131]|t(X[131,19])}, X[131])
FCIB addr(x[5,37], x[5], x[37], beta={0|1}) -- strided
FCI  addr({x[5,63], x[5], x[63]|X[], X[5], X[63]|X[63,1], X[63], X[1]}, beta={0|2}, alpha=3) -- strided
FCI  baddbmm(x[2,{3,5], x[2,3,7], x[2,7,5|9,7], x[2,9,19], x[2,19,7}], $scaled)
FCI  bmm(x[2,3,{7], x[2,7|15], x[2,15},5]) -- strided
FC   bmm({X[2,5,3], X[2,3,9]|X[1,3,1], X[1,1,3]|X[2,2,2], X[2,2,2]|transpose(X[2,9,3], 1, 2), X[2,9,1]|X[2,3,4], transpose(X[2,5,4], 1, 2)})
FC   baddbmm(X[2,{3,5], X[2,3,7], transpose(X[2,5,7], 1, 2)|1,1], X[2,1,37], X[2,37,1]|5,1], X[2,5,9], X[2,9,1]}, $scaled)
F    bmm({X[2,1,37], X[2,37,1]|X[2,3,9], transpose(X[2,5,9], 1, 2)})
F    baddbmm(X[2,3,5], X[2,3,{7], X[2,7|2], X[2,2},5], beta=1)
# Before 2.1, PyTorch multiplies memory that it never wrote by this 0, which may give NaN (pytorch/pytorch#96037).
F    baddbmm(X[2,3,5], X[2,3,{7], X[2,7|2], X[2,2},5], beta=0) -- since=2.1
FC   addbmm(x[3,5], x[2,3,7], x[2,7,5], $scaled)
FC   bmm({X[2,3,1], X[2,1,7]|X[2,5,7], X[2,7,1]|N[2,3,5](0,1), N[2,5,1](0,1)})
W    linear(x[2,3,19], x[5,19], x[5])
W    _addmm_activation(X[5], X[3,19], X[19,5], use_gelu={False|True})
W    bilinear(x[3,4], x[3,5], x[2,4,5], x[2])
WC   {matmul|kron|inner}(x[2,5,5], x[5,5])
W    tensordot(x[3,4,5], x[4,5,2], [1,2], [0,1])
W    einsum('bij,bkj->bik', [x[2,3,4], x[2,5,4]])
W    linalg_multi_dot([x[3,4], x[4,5], x[5,2], x[2,3]])
WC   outer(x[19], x[19])
FC   _compute_linear_combination(X[3,4,4], X[2,3]:real) -- cpu

# oneDNN takes some float32 and bfloat16 cases of conv*. The slow_* operators are ATen's own kernels.
FC   conv1d(x[1,4,9], x[4,2,3], x[4], [2], [1], [{1|2}], 2)
FC   conv2d(x[2,3,5,6], x[4,3,2,3], x[4], [1,2], [1,1]) -- channels-last
W    conv2d(x[1,19,6,6], x[19,1,3,3], x[19], [1,1], [1,1], [1,1], 19) -- cpu
W    conv2d(x[1,2,5,6], x[3,2,2,3], None, [1,1], 'same')
FC   conv3d(x[1,2,3,4,4], x[3,2,2,3,2], x[3], [1,2,1], [1,1,0])
F    conv3d(x[1,4,2,3,4], x[4,2,2,2,2], {x[4]|None}, [1,1,1], [0,0,0], [1,1,1], 2)
F    slow_conv3d(x[1,1,2,2,{19|4}], x[2,1,1,2,2], [1,2,2], None, [1,1,{1|2}], [0,0,0]) -- cpu
F    thnn_conv2d(x[1,1,3,{19|7|4}], x[2,1,2,2], [2,2], None, [1,{1|2}], [0,{0|1}]) -- cpu
F    slow_conv3d(x[1,1,2,2,{19|3}], x[2,1,1,2,2], [1,2,2], None, [1,1,1], [0,1,{1|0}]) -- cpu
FC   conv_transpose1d(x[2,2,5], x[2,3,3], x[3], [2], [1], [1])
W    conv_transpose2d(x[1,2,3,4], x[2,3,2,3], x[3], [2,1], [1,0], [1,0])
W    conv_transpose3d(x[1,2,2,3,2], x[2,2,2,2,3], x[2], [2,1,1], [1,0,1])
FL   thnn_conv2d(x[2,3,5,19], x[4,3,{2,3], [2,3], x[4], [1,1], [1,1]|2,3], [2,3], x[4], [2,2], [0,0]|1,1], [1,1], None}) -- channels-last threads cpu
FL   slow_conv3d(x[2,2,3,4,5], x[3,2,2,3,2], [2,3,2], x[3], {[1,2,1], [1,1,0]|[1,1,1], [0,0,0]|[2,1,2], [0,0,0]}) -- cpu
F    slow_conv_dilated2d(x[2,2,5,6], x[3,2,2,2], [2,2], x[3], [1,1], [1,0], [2,2]) -- channels-last cpu
F    slow_conv_dilated3d(x[1,2,4,4,5], x[2,2,2,2,2], [2,2,2], x[2], [1,1,1], [1,0,0], [2,1,2]) -- cpu
F    slow_conv_transpose2d(x[2,2,3,4], x[2,3,2,3], [2,3], x[3], [2,1], [1,0], [1,0]) -- channels-last cpu
F    slow_conv_transpose3d(x[{2|1},2,2,3,2], x[2,2,2,2,3], [2,2,3], x[2], [2,1,1], [1,0,1]) -- cpu
F    slow_conv_transpose3d(x[1,1,1,2,{19|3}], x[1,2,2,1,2], [2,1,2], {x[2]|None}, [1,1,{1|2}], [0,0,0]) -- cpu
h    slow_conv_transpose3d(N[{2,2|2},2,3,2](0,1), N[2,3,2,2,3](0,1), [2,2,3], X[3], [2,1,1], [1,0,1]) -- cpu
W    conv_tbc(x[7,2,3], x[3,3,4], x[4], 1)

$qkv = s[1,2,{37,19], s[1,2,37,19], x[1,2,37,19|4,8], s[1,2,6,8], x[1,2,6,8}]
F    scaled_dot_product_attention($qkv, None, 0.0, {False|True})
F    scaled_dot_product_attention(s[2,2,5,8], s[2,2,37,8], x[2,2,37,8], {X[5,37]|gt(i[5,37](4), 0)}) -- threads
# Before 2.5, PyTorch reads past the end of such a mask.
F    scaled_dot_product_attention(s[1,2,5,8], s[1,2,37,8], x[1,2,37,8], X[5,1]) -- since=2.5
F    scaled_dot_product_attention(S[1,1,2,4], S[1,1,600,4], P[1,1,600,4])
F    scaled_dot_product_attention(s[2,5,8], s[2,7,8], x[2,7,3], None, 0.0, True)
W    q = s[1,1,5,8]; k = s[1,1,7,8]; v = x[1,1,7,8]; @scaled_dot_product_attention(q, k, v) == \
       matmul(softmax(div(matmul(q, transpose(k, 2, 3)), 2.8284271247), 3), v)
W    v = S[2,5,8]; @_native_multi_head_attention(v, v, v, 8, 2, S[24,8], S[24], S[8,8], S[8])[0]

F    lstm_cell(s[3,5], [s[3,7], s[3,7]], s[28,5], s[28,7], s[28], s[28])
F    gru_cell(s[3,5], s[3,7], s[21,5], s[21,7], s[21], s[21])
W    {rnn_tanh_cell|rnn_relu_cell}(s[3,5], s[3,7], s[7,5], s[7,7], s[7], s[7])
W    lstm(S[3,2,5], [S[1,2,4], S[1,2,4]], [S[16,5], S[16,4], S[16], S[16]], True, 1, 0.0, False, False, False)
W    gru(s[3,2,5], s[1,2,4], [s[12,5], s[12,4], s[12], s[12]], True, 1, 0.0, False, False, False)
)rows"});

}  // namespace vt::ops
