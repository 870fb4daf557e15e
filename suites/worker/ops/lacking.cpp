// Written by scripts/measure/lacking.py from the errors of published builds. versions.cpp has the format.

#include "suites/worker/ops/versions.h"

namespace vt::ops {

const char* const kOldestKnownVersion = "1.13";
const char* const kNewestKnownVersion = "2.16";

const char* const kLacking = R"(
<2.1 all _sparse_mm exp2 logaddexp logcumsumexp max_pool2d_with_indices nan_to_num reflection_pad3d
<2.1 all scaled_dot_product_attention
<2.1 all ormqr -- ormqr does not support automatic differentiation f
<2.1 all ormqr' -- the derivative for 'ormqr' is not implemented.
<2.1 all sparse_sampled_addmm' -- to_dense_backward
<2.1 all,bfloat16 max_pool3d_with_indices reflection_pad1d reflection_pad2d replication_pad1d
<2.1 all,bfloat16 replication_pad2d replication_pad3d
<2.1 all,float16 expm1 log1p
<2.1 bfloat16 _adaptive_avg_pool3d adaptive_avg_pool3d adaptive_max_pool3d hardtanh' prod relu6' conv_transpose1d
<2.1 bfloat16 slow_conv_transpose2d slow_conv_transpose3d
<2.1 bfloat16 embedding_bag -- Expected tensor for argument #1 'weight' to have o
<2.1 bfloat16 conv_transpose1d -- Given groups=1, weight of size [2, 3, 1, 3], expec
<2.1 bfloat16 group_norm layer_norm -- expected scalar type BFloat16 but found Float
<2.1 bfloat16,float16 mish
<2.1 complex32 linalg_vector_norm tril triu
<2.1 float16 _unique _unique2 acos acosh addcmul asin asinh atan atanh binary_cross_entropy_with_logits
<2.1 float16 cauchy_ ceil celu clamp clamp_max clamp_min cos cosh digamma elu elu_ erf erfc erfinv exp floor
<2.1 float16 gelu glu hardshrink hardsigmoid hardswish hardtanh i0 layer_norm leaky_relu lerp lgamma log log10
<2.1 float16 log2 log_sigmoid logsumexp mvlgamma polygamma pow' prelu relu relu6 round rsqrt selu sigmoid silu
<2.1 float16 sin sinc sinh soft_margin_loss softplus softshrink special_entr special_expit special_i0e
<2.1 float16 special_ndtr sqrt tan tanh threshold trunc unique_consecutive unique_dim
<2.1 uint8 _upsample_bicubic2d_aa _upsample_bilinear2d_aa upsample_bicubic2d upsample_bilinear2d
<2.10 float16 smooth_l1_loss'
<2.13 bfloat16,float16 trace
<2.3 all _amp_foreach_non_finite_check_and_unscale_ _weight_int8pack_mm
<2.3 bfloat16 eye
<2.3 bfloat16,float16 _upsample_nearest_exact1d _upsample_nearest_exact2d _upsample_nearest_exact3d aminmax
<2.3 bfloat16,float16 fractional_max_pool2d fractional_max_pool3d
<2.3 float16 _softmax adaptive_avg_pool1d adaptive_avg_pool2d adaptive_max_pool1d adaptive_max_pool2d addbmm
<2.3 float16 addcdiv addmm addmv addr' alpha_dropout atan2 avg_pool1d avg_pool2d baddbmm bernoulli bernoulli_
<2.3 float16 bilinear bmm conv1d conv2d conv3d conv_transpose1d cross cummax cummin cumprod cumsum dot dropout
<2.3 float16 feature_alpha_dropout feature_dropout group_norm gru_cell histc hypot kthvalue linalg_cross
<2.3 float16 linear log_softmax logaddexp logaddexp2 logcumsumexp logit logspace lstm_cell max_pool1d
<2.3 float16 max_pool2d_with_indices max_pool3d_with_indices median mm mv nanmedian native_batch_norm
<2.3 float16 native_layer_norm nextafter prod scaled_dot_product_attention slow_conv3d slow_conv_dilated2d
<2.3 float16 slow_conv_dilated3d slow_conv_transpose2d slow_conv_transpose3d softmax thnn_conv2d topk
<2.3 float16 upsample_bicubic2d upsample_bilinear2d upsample_linear1d upsample_nearest1d upsample_nearest2d
<2.3 float16 upsample_nearest3d upsample_trilinear3d vdot
<2.3 float16 layer_norm -- mixed dtype (CPU)
<2.3 float16 multinomial -- multinomial is not implemented for half on CPU
<2.4 all _fused_adagrad_ _fused_adam_ _fused_adamw_ _fused_sgd_ rms_norm
<2.4 all _weight_int8pack_mm -- _weight_int8pack_mm_cpu
<2.4 bfloat16,float16 binary_cross_entropy
<2.4 float16 cross_entropy_loss nll_loss nll_loss2d
<2.4 int8 _int_mm
<2.5 all _safe_softmax _unsafe_masked_index
<2.5 all logsumexp -- logsumexp()
<2.5 bfloat16,float16 max_unpool2d max_unpool3d
<2.5 float16 _sparse_mm
<2.6 all _weight_int4pack_mm_for_cpu
<2.6 bfloat16 fake_quantize_per_channel_affine fake_quantize_per_tensor_affine mse_loss
<2.6 bfloat16 isin -- Unsupported input type encountered for isin()
<2.6 bfloat16 grid_sampler_2d -- grid_sampler_2d_cpu not implemented for BFloat16
<2.6 bfloat16,float16 grid_sampler_3d i0' special_i0e' special_i1 special_i1e
<2.6 float16 adaptive_max_pool3d isin mse_loss' reflection_pad1d reflection_pad2d replication_pad1d
<2.6 float16 replication_pad2d replication_pad3d
<2.6 float16 grid_sampler_2d -- grid_sampler_2d_cpu not implemented for Half
<2.8 all _scaled_mm
<2.9 all hash_tensor
<2.9 float16 logcumsumexp'
>1.0 float16 rrelu
)";

}  // namespace vt::ops
