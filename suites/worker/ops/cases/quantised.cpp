// Integer products with full-range inputs, and quantised operators under each engine.

#include "suites/worker/ops/table.h"

namespace vt::ops {

const bool kQuantisedAdded = add_table({.needs = "quantized", .is_cpu_only = true, .rows = R"rows(
i    a = X[19,128](-128,127); w = X[128,24](-128,127); @_int_mm(a, w) == mm(to(a, int64), to(w, int64))
H    a = X[{1|7},64]; w = X[12,64](-128,127):int8; s = U[12]; @_weight_int8pack_mm(a, w, s) == mul(mm(a, t(to(w, T))), s)
$int4 = @_weight_int4pack_mm_for_cpu(a, _convert_weight_to_int4pack_for_cpu(w, 2), 64, stack([s, z], 2)) == \
       mm(a, add(mul(sub(t(to(w, T)), 8), s), z))
H    a = X[{1|7},64]; w = X[80,64](0,15):int32; s = U[1,80]; z = S[1,80]; $int4
f    a = N[16,32](-4,4); w = N[16,32](-4,4); @_scaled_mm(to(a, float8_e4m3fn), t(to(w, float8_e4m3fn)), t[0.5]:T, t[3]:T, out_dtype=T) == \
       mul(mm(a, t(w)), 1.5) -- since=2.1

H    fake_quantize_per_tensor_affine(x[E], 0.125, 3, -8, 12)
H    fake_quantize_per_channel_affine(x[3,37], t[0.125,0.25,0.5]:float32, t[0,1,2]:int32, 0, -8, 7)
# Quantising rounds by half a step. A dynamic one may also move the ends of its range by that much.
f    a = X[3,127]; dequantize(@quantize_per_channel(a, t[0.03125,0.0625,0.03125]:float64, t[0,3,-2], 0, qint8)) == a -- off-by=1/32
f    a = X[E]; dequantize(@quantize_per_tensor(a, 0.03125, {100, quint8|-3, qint8|7, qint32})) == a -- off-by=1/64 engines
f    a = X[E]; dequantize(@quantize_per_tensor_dynamic(a, quint8, False)) == a -- off-by=1/63

# Inputs keep to 7 bits, as FBGEMM asks of a CPU without VNNI. A result that is computed, and not
# only chosen, may be off by one step of its own scale.
$q = 0.03125, 64, quint8)
$image = q = quantize_per_tensor(X[1,35,4,6], $q; a = dequantize(q);
f    $image dequantize(@relu(q)) == relu(a) -- engines
f    $image dequantize(@sigmoid(q)) == sigmoid(a) -- engines off-by=1/256
f    $image dequantize(@tanh(q)) == tanh(a) -- engines off-by=1/128
f    $image dequantize(@hardsigmoid(q)) == hardsigmoid(a) -- engines off-by=1/256
f    $image dequantize(@gelu(q)) == gelu(a) -- engines off-by=1/32
f    $image dequantize(@leaky_relu(q, 0.25)) == leaky_relu(a, 0.25) -- engines off-by=1/32
f    $image dequantize(@clamp(q, -1, 0.5)) == clamp(a, -1, 0.5) -- engines
f    $image dequantize(@quantized::hardswish(q, 0.015625, 64)) == hardswish(a) -- engines off-by=1/64
f    $image dequantize(@quantized::elu(q, 0.015625, 100, 1, 1, 1)) == elu(a) -- engines off-by=1/64
f    $image r = quantize_per_tensor(X[1,35,4,6], $q; dequantize(@quantized::add(q, r, 0.03125, 128)) == add(a, dequantize(r)) -- engines off-by=1/32
f    $image r = quantize_per_tensor(X[1,35,4,6], $q; dequantize(@quantized::mul(q, r, 0.03125, 128)) == mul(a, dequantize(r)) -- engines off-by=1/32
f    $image dequantize(@quantized::cat([q, q], 1, 0.03125, 70)) == cat([a, a], 1) -- engines channels-last
f    $image dequantize(@max_pool2d(q, [2,2])) == max_pool2d(a, [2,2]) -- engines channels-last
f    $image dequantize(@avg_pool2d(q, [2,1])) == avg_pool2d(a, [2,1]) -- engines off-by=1/32 channels-last
f    $image dequantize(@adaptive_avg_pool2d(q, [4,3])) == adaptive_avg_pool2d(a, [4,3]) -- engines off-by=1/32 channels-last
f    $image dequantize(@upsample_bilinear2d(q, [5,7], False)) == upsample_bilinear2d(a, [5,7], False) -- engines off-by=1/32 channels-last
f    $image dequantize(@upsample_nearest2d(q, [5,7])) == upsample_nearest2d(a, [5,7]) -- engines channels-last
f    $image dequantize(@quantized::layer_norm(q, [4,6], None, None, 0.125, 0.03125, 128)) == layer_norm(a, [4,6], None, None, 0.125) -- engines off-by=1/32
f    $image w = U[35]; c = S[35]; m = S[35]; v = X[35](1,2); dequantize(@quantized::batch_norm2d(q, w, c, m, v, 0.125, 0.03125, 128)) == \
       batch_norm(a, w, c, m, v, False, 0.0, 0.125, False) -- engines off-by=1/32
$weights = w = quantize_per_tensor(S[11,19], 0.0078125, 0, qint8); c = S[11];
f    q = quantize_per_tensor(X[5,19], $q; $weights dequantize(@quantized::linear(q, quantized::linear_prepack(w, c), 0.125, 128)) == \
       linear(dequantize(q), dequantize(w), c) -- engines off-by=1/8
# Each of 19 inputs is rounded to a 127th of their range, and a sixth is eight standard deviations of that.
f    a = X[5,19]; $weights @quantized::linear_dynamic(a, quantized::linear_prepack(w, c), True) == linear(a, dequantize(w), c) -- engines off-by=1/6
f    q = quantize_per_tensor(X[1,3,5,6], $q; w = quantize_per_tensor(S[4,3,2,3], 0.0078125, 0, qint8); c = S[4]; \
       dequantize(@quantized::conv2d(q, quantized::conv2d_prepack(w, c, [1,1], [1,0], [1,1], 1), 0.125, 128)) == \
       conv2d(dequantize(q), dequantize(w), c, [1,1], [1,0]) -- engines off-by=1/8
# A bag has up to five rows, each rounded to a 255th of its range.
f    w = X[7,16]; n = i[9](7); o = t[0,4]; @quantized::embedding_bag_byte_rowwise_offsets(quantized::embedding_bag_byte_prepack(w), n, o) == \
       embedding_bag(w, n, o)[0] -- off-by=1/25
)rows"});

}  // namespace vt::ops
