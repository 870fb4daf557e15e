// Creating, copying, rearranging, gathering and scattering.

#include "suites/worker/ops/table.h"

namespace vt::ops {

const bool kIndexingAdded = add_table({.rows = R"rows(
FCIB {full_like|fill}(X[E], 1)
FCIB {zeros_like|ones_like|clone}(X[E])
FCIB eye(5, 7, dtype=T)
FI   arange({1, 128, 1|100, 3, -3|2, 9, 2}, dtype=T)
F    arange(-1.5, 30, 0.25, dtype=T)
W    range(1, 40, 0.5, dtype=T)
FCI  linspace(2, {126, 63|14, 7|122, 121}, dtype=T)
FC   linspace(-1.5, 2.5, 127, dtype=T)
FC   logspace(-1, 1.5, 37, 2.0, dtype=T)
FC   @logspace(1.5, 2, 1, 4.0, dtype=T) == full([1], 8, dtype=T)
FC   logspace(0, 2, 5, 3.0, dtype=T)
I    logspace(1, 6, 6, 2.0, dtype=T)
W    {hann_window|hamming_window|blackman_window|bartlett_window|kaiser_window}(37, {True|False}, dtype=T)
W    v = arange(37, dtype=T); @hann_window(37, True, dtype=T) == square(sin(mul(v, 0.0849079095564809)))
L    {tril_indices|triu_indices}(5, 7, 1, dtype=T)
FCIB {tril|triu}(x[2,5,7], 1) -- strided
FCIB {tril_|triu_}(X[5,7], -1)
FCIB flip(x[3,E], [{0|1}]) -- strided
FKIB cat([x[3,37], x[3,19]], 1) -- strided
F    stack([x[127], x[127]], {0|1})
FCIB contiguous(t(X[61,67]))
W    roll(x[5,7], [2], [1])
W    rot90(x[5,7], 1, [0,1])
W    {repeat|tile}(x[3,5], [2,3])
W    repeat_interleave(x[5,3], i[5](4){|:int32}, 0)
W    {diag|diag_embed|diagflat}(x[7], 1)
W    block_diag([x[2,3], x[3,2]])
W    constant_pad_nd(x[3,5], [1,2,-1,1], 1.5)
FC   unfold(x[3,37], 1, 5, {2|6})
FK   as_strided(x[37], [5,7], [2,3], 1) -- cpu
W    slice_scatter(x[5,7], x[5,3], 1, 1, 7, 2)
W    select_scatter(x[5,7], x[7], 0, 2)
W    combinations(x[5], 3)
L    one_hot(i[19](5), 5)
FCIB pixel_shuffle(x[2,8,3,5], 2) -- channels-last
FCIB pixel_unshuffle(x[2,3,4,6], 2) -- channels-last
FCIB channel_shuffle(X[2,38,3,2], 2) -- channels-last

FKIB index(x[7,5], [i[9](-7,6){|, i[9](5)}])
FCIB index_select(x[7,19], {0|1}, i[9](7))
FCIB index_select(X[7], 0, i[9](7):int32)
FCIB take(x[5,7], i[9](35)) -- strided
FCIB masked_select(x[37], b[37]) -- strided
FKIB masked_fill(x[E], b[E], 1)
FCIB masked_scatter(x[37], b[37], x[37])
FKIB nonzero(n[5,19](0,1))
# Outside the vector kernels, float16 is converted by code that has a path of its own for 0.
FKIB masked_fill(X[5], t[1,0,1,1,0]:bool, {X[]|N[](0,0)})
hK   index_add({N[7](0,1), 0, i[19](7), N[19]|N[7,5](0,1), 0, i[9](7), N[9,5]}(0,2), alpha=2)
h    scatter_reduce(N[5,7](-1,1), 1, i[4,4](5), N[4,4](-1,1), {'mean'|'amax'})
F    embedding_bag({X[7,7]|N[7,7](0,1)}, i[12](7), t[0,3,8], False, 0, False, {None|X[12]}, False, 2)[0]
K    nonzero(n[37](0,1))
FCIB index_put(x[7,5], [j[4](7)], x[4,5])
FKIB index_put(x[7,5], [i[9](7)], x[9,5], True)
FCIB put(x[5,7], {j[9](35), x[9]|i[9](9), x[9], True})
FCIB index_fill(x[7,5], {0|1}, j[3](5), 1)
FCIB index_copy(x[7,7], {0|1}, j[7](7), x[7,7])
FKIB index_add(x[7,7], {0|1}, i[7](7), x[7,7])
FKI  index_add({x[7], 0, i[9](7), x[9]|x[7,5], 0, i[9](7):int32, x[9,5]|x[3,7,2], 1, i[9](7), x[3,9,2]}, alpha=2)
FI   index_reduce({x[5,3], 0, i[7](5), x[7,3]|x[5], 0, i[7](5), x[7]}, {'prod'|'mean'|'amax'|'amin'}, include_self={True|False})
FCIB gather(x[5,7], {0|1}, i[5,7](5))
F    gather(x[19,37], 0, expand(i[9,1](19), [9,37]))
FCIB scatter(x[5,7], 1, j[5,4](7), {x[5,4]|1})
FCI  scatter(X[5,7], 1, i[5,4](7), {X[5,4]|2}, reduce={'add'|'multiply'})
FCIB scatter_add(x[5,7], {0|1}, i[5,7](5), x[5,7])
FI   scatter_reduce(x[5,7], {0|1}, i[4,4](5), x[4,4], {'sum'|'prod'|'mean'|'amax'|'amin'})
b    scatter_reduce(X[5,7], 1, i[4,4](5), X[4,4], {'sum'|'prod'|'amax'|'amin'})
F    scatter_reduce(x[5,37], 0, expand(i[7,1](5), [7,37]), x[7,37], {'sum'|'prod'|'mean'|'amax'|'amin'}, include_self=False)
W    take_along_dim(x[5,7], i[5,3](7), 1)
W    _unsafe_masked_index(x[7], b[9], [i[9](7)], 1)

F    embedding(x[7,19], i[3,5](7))
W    embedding_dense_backward(X[9,19], i[9](4), 4, 2, True)
F    embedding_renorm_(X[7,19], i[5](7), 4.0, {1.0|2.0})
F    embedding_bag(x[7,5], i[12](7):int32, t[0,3,3,8]:int32, False, {0|1}, False, None, False{|, 2})[0] -- strided
F    embedding_bag(d[7,19], i[12](7), t[0,3,3,8], False, {0|1|2}, False, None, False{|, 2})[0] -- strided
F    embedding_bag(x[7,19], {i[12](7), t[0,3,12]|i[12](7):int32, t[0,3,12]:int32}, False, 0, False, x[12], True{|, 2})[0] -- strided
F    embedding_bag(t(x[5,7]), {i[12](7), t[0,3,8]|i[12](7):int32, t[0,3,8]:int32}, False, 0, False, {None|X[12]}, False{|, 2})[0]
F    embedding_bag(X[7,19], {i[12](7), t[0,3,8]|i[12](7):int32, t[0,3,8]:int32}, False, 0, False, {None|X[12]}, False)[0] -- strided
)rows"});

}  // namespace vt::ops
