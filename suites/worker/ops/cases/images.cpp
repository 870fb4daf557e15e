// Pooling, padding, resampling and normalisation. 19 channels fill a vector, and leave a tail.

#include "suites/worker/ops/table.h"

namespace vt::ops {

const bool kImagesAdded = add_table({.rows = R"rows(
F    max_pool1d(D[2,3,19], [3], [2], [1], [{1|2}])
FI   max_pool2d_with_indices(x[1,{19|35},4,5], [2,3], [2,1], [1,1], [1,1], True) -- channels-last threads
FI   max_pool3d_with_indices(x[1,19,3,3,4], [2,2,3], [1,2,1], [1,0,1]) -- channels-last
F    adaptive_max_pool2d(x[2,19,4,5], [3,2]) -- channels-last
F    adaptive_max_pool3d(x[{1,19|2,2|2},3,4,5], [2,3,2]) -- channels-last
# The 16-bit kernels place their windows in 16 bits. These sizes and samples keep that exact.
$sample = (0.75,0.75)
F    fractional_max_pool2d(x[{2,3,7,9], [2,3], [5,5], U[2|3,32,9], [2,3], [16,2], U[1},3,2]$sample)
F    fractional_max_pool3d(x[{1,2,5,7,8], [2,2,3], [3,5,5], U[1|2,2,3,3,32], [2,2,2], [1,1,16], U[2},2,3]$sample)
F    max_unpool2d(x[2,19,2,2], view(j[38,4](12), [2,19,2,2]), [3,4]) -- channels-last
F    max_unpool3d(x[1,3,2,2,2], view(j[3,8](64), [1,3,2,2,2]), [4,4,4], [2,2,2], [0,0,0])
F    avg_pool2d(x[1,19,4,5], [2,3], [2,1], [1,1], {True, False|False, True|False, True, 5}) -- channels-last threads
W    avg_pool3d(x[1,19,3,3,4], [2,2,3], [1,2,1], [1,0,1], {True, False|False, True}) -- channels-last
F    adaptive_avg_pool2d(x[2,19,4,5], {[3,2]|[1,1]}) -- channels-last
F    adaptive_avg_pool3d(x[1,19,3,4,5], [2,3,2]) -- channels-last
F    adaptive_avg_pool3d(x[{2,2,3,29], [2,1,2|2,3,3,3,7], [1,2,1|2,4,4,3], [3,5,4}])
h    adaptive_avg_pool3d(x[1,2,3,{5|9}], [3,4,{2|7}])
F    {avg_pool1d|adaptive_avg_pool1d|adaptive_max_pool1d}(x[2,3,37], [{15|2}])
W    avg_pool3d(x[2,2,2,31], [1,2,15])
W    avg_pool3d(x[1,2,3,{3|7|11}], [2,2,{3|2}], [1,1,1], [0,0,0], False, True{|, 5})
W    avg_pool3d(x[1,2,2,19], [1,2,{7|11|19}])
W    avg_pool3d(x[2,1,2,2,9], [2,2,{4|7}], [1,1,2], [0,0,{0|2}])

FCI  {reflection|replication}_pad1d(x[2,3,{19], [3,2|19], [3,-1|7], [5,6}])
WC   {reflection|replication}_pad1d(x[2,{5|6|8}], [{1,2|4,3|0,1}])
W    reflection_pad1d(x[2,37], [19,19])
FCI  {reflection|replication}_pad2d(x[1,5,4,9], [3,2,1,2]) -- channels-last
FCI  {reflection|replication}_pad3d(x[1,3,3,3,4], [2,1,1,2,1,1]) -- channels-last
W    pad(x[2,3,5], [2,3], 'circular')
FC   im2col(x[1,2,5,6], [2,3], [1,2], [1,1], [2,1])
FC   col2im(x[1,12,12], [5,6], [2,3], [1,2], [1,1], [2,1])

Fu   {upsample_nearest|_upsample_nearest_exact}1d(x[2,3,7], [{14|11|4|7}])
Fu   {upsample_nearest|_upsample_nearest_exact}2d(x[1,{19|2},3,4], {[6,8]|[5,3]}) -- channels-last
Fu   {upsample_nearest|_upsample_nearest_exact}3d(x[1,{19|2},2,3,2], [{3,2,4|4,6,3}]) -- channels-last
F    {upsample_nearest|_upsample_nearest_exact}{1d(x[1,2,5], [8], 1.7|2d(x[1,2,5,5], [8,3], 1.7, 0.6|3d(x[1,2,3,5,3], [5,3,5], 1.7, 0.6, 1.7}) -- channels-last
W    v = X[1,2,3,4]; @upsample_nearest2d(v, None, [2.0,1.5]) == upsample_nearest2d(v, [6,6], 2.0, 1.5)
F    upsample_linear1d(x[2,3,7], [{11|4}], {False|True})
F    upsample_bilinear2d(x[1,{19|2},3,4], {[5,7]|[2,3]}, {False|True}) -- channels-last threads
F    upsample_bilinear2d(X[1,2,9,9], [67,65], False) -- strided
F    upsample_trilinear3d(x[1,{19|2},2,3,3], [3,2,5], {False|True}) -- channels-last
F    upsample_bicubic2d(x[1,3,5,6], {[7,9]|[3,4]}, {False|True}) -- channels-last
F    upsample_{linear1d(x[1,2,5], [8], False, 1.7|trilinear3d(x[1,2,3,5,3], [5,3,5], False, 1.7, 0.6, 1.7})
F    upsample_{bilinear|bicubic}2d(x[1,2,5,5], [8,3], False, 1.7, 0.6)
W    _upsample_{bilinear|bicubic}2d_aa(x[1,2,5,5], [8,3], False, 1.7, 0.6)
W    _upsample_{bilinear|bicubic}2d_aa(x[1,3,7,9], {[3,4]|[9,11]}, {False|True}) -- channels-last
# Bytes are resampled in fixed point, and rounded after each direction, so two kernels may be two apart.
$bytes = (v, {[5,23], False|[13,7], True}) -- channels-last off-by=2 cpu
u    v = X[1,{1|3|4},9,19](64,192); @{upsample_bilinear2d|_upsample_bilinear2d_aa}$bytes
# Earlier versions give other cubic results for bytes.
u    v = X[1,{1|3|4},9,19](64,192); @upsample_bicubic2d$bytes changed=2.3
u    v = X[1,{1|3|4},9,19](64,192); @_upsample_bicubic2d_aa$bytes changed=2.1
W    v = x[1,2,5]; @upsample_linear1d(v, [9], True) == \
       view(grid_sampler(view(v, [1,2,1,5]), stack([view(linspace(-1, 1, 9, dtype=T), [1,1,9]), zeros([1,1,9], dtype=T)], 3), 0, 1, True), [1,2,9])

# The 16-bit kernels compute coordinates in 16 bits. Grids of odd sixteenths keep those exact.
F    grid_sampler_2d({x|X}[1,2,3,5], g[1,3,7,2], {0|1}, {0|1|2}, {False|True})
# The cubic weights are computed in 16 bits as well, and cancel. They are exact halfway between two pixels, and
# in float16 also a quarter of the way.
F    grid_sampler_2d({x|X}[1,2,5,5], g[1,3,7,2](4), 2, {0|1|2}, True)
F    grid_sampler_2d(x[1,2,{4,8|8,4}], g[1,3,7,2](4), 2, {0|1|2}, False)
h    grid_sampler_2d({x|X}[1,2,5,5], g[1,3,7,2](8), 2, {0|1|2}, True)
h    grid_sampler_2d({x|X}[1,2,4,4], g[1,3,7,2](8), 2, {0|1|2}, False)
W    grid_sampler_2d({x|X}[1,2,3,5], g[1,3,7,2], 2, {0|1|2}, {False|True})
W    grid_sampler_2d(x[2,2,4,5], permute(x[2,2,3,7](-1.6,1.6), [0,2,3,1]), 0, 0, False) -- strided threads
F    grid_sampler_3d(x[1,2,3,5,3], g[1,2,2,5,3], {0|1}, {0|1|2}, {False|True})
W    affine_grid_generator(x[2,{2,3], [2,1,4,5|3,4], [2,1,3,4,5}], {False|True})

$affine = p[19], x[19]
F    native_batch_norm(x[{3,19,3,13|9,19|2,19,1,3}], $affine, X[19], P[19], {True|False}, 0.25, 0.125) -- channels-last strided threads
F    native_batch_norm(x[{5,7,15|3,7,1|2,7,4,4}], {p[7], x[7]|None, None}, X[7], P[7], {True|False}, 0.25, 0.125)
F    m = X[19]; v = P[19]; @native_batch_norm(X[3,19,37], None, None, m, v, True, 0.25, 0.125), m, v
H    native_batch_norm(x[3,19,5,7], P[19]:float32, X[19]:float32, X[19]:float32, P[19]:float32, {True|False}, 0.25, 0.125)[0] -- channels-last
H    native_batch_norm(x[3,5,7], P[5]:float32, X[5]:float32, X[5]:float32, P[5]:float32, {True|False}, 0.25, 0.125)[0] -- strided
F    native_batch_norm(x[4,3,2], {p[3], None|None, x[3]}, None, None, True, 0.25, 0.125) -- strided
W    m = X[3]; v = P[3]; a = X[9,3]; r = clone(m); s = clone(v); @batch_norm(a, None, None, r, s, True, 0.25, 0.125, False), r, s == \
       div(sub(a, mean(a, [0])), sqrt(add(var(a, [0], False), 0.125))), lerp(m, mean(a, [0]), 0.25), lerp(v, var(a, [0], True), 0.25)
W    instance_norm(x[2,19,7], $affine, X[19], P[19], True, 0.25, 0.125, False)
F    native_layer_norm(x[5,{127], [127], p[127], x[127]|7], [7], p[7], x[7]|3], [3], p[3], x[3]|37], [37], None, None}, 0.125) -- threads
H    layer_norm(x[5,37], [37], P[37]:float32, X[37]:float32, 0.125)
F    native_layer_norm(x[2,{1100], [1100|7], [7|3], [3}], None, None, 0.125)
F    native_layer_norm(x[2,{7], [7], p[7], None|7], [7], None, x[7]|3], [3], p[3], None|3], [3], None, x[3]|19], [19], None, x[19]|19], [19], p[19], None}, 0.125)
F    group_norm(x[2,38,3,{7|1}], 2, {p[38], x[38]|None, None}, 0.125) -- channels-last threads
F    group_norm(x[1,2,33,{33|65}], 1, p[2], x[2], 0.125) -- channels-last
F    group_norm(x[2,{6,3], 2, p[6], x[6]|14,15], 2, p[14], x[14]}, 0.125)
F    group_norm(x[2,7,{2|3}], 1, {p[7], x[7]|None, None}, 0.125)
H    group_norm(x[2,38,3,7], 2, P[38]:float32, X[38]:float32, 0.125) -- channels-last
FC   rms_norm(x[5,37], [37], p[37], 0.125)
F    _weight_norm(x[7,37], p[{7,1], 0|1,37], 1})
W    {cosine_similarity|pairwise_distance}(x[5,37], x[5,37])
W    _pdist_forward(x[5,{19|7}], {0|0.5|1|1.5|2|3|inf})
W    _cdist_forward({x[2,3,19], x[2,4,19]|x[3,7], x[2,7]}, {0|0.5|1|1.5|2|3|inf}, 2)
W    a = x[5,7]; c = x[4,7]; @cdist(a, c, 2, 1) == cdist(a, c, 2, 2)
)rows"});

}  // namespace vt::ops
