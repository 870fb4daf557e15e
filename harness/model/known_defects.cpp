#include "harness/model/known_defects.h"

#include <cmath>

#include "harness/model/version.h"

namespace vt {
namespace {

template <bool (*kSignature)(const Wrong&)>
bool numbers(const Observation& fault) {
  return fault.is<Wrong>() && kSignature(*fault.as<Wrong>());
}

bool has_value_where(const Wrong& wrong, bool (*holds)(const WrongValue&)) {
  return std::any_of(wrong.values.begin(), wrong.values.end(), holds);
}

bool stop_at_256(const Wrong& wrong) {
  return has_value_where(
      wrong, [](const WrongValue& value) { return value.expected == 1000 && value.actual == 256; });
}

bool err_near_nan(const Wrong& wrong) { return wrong.all_near_nan; }
bool miss_nan_in_ne(const Wrong& wrong) {
  return wrong.all_near_nan && wrong.operator_name.starts_with("ne.");
}

bool lose_sign_of_zero(const Wrong& wrong) {
  return wrong.all_small && has_value_where(wrong, [](const WrongValue& value) {
           return value.expected == 0 && std::signbit(value.expected) && value.actual == 0;
         });
}

bool vanish_at_minus_80(const Wrong& wrong) {
  return wrong.all_small && has_value_where(wrong, [](const WrongValue& value) {
           return value.input == -80 && value.actual == 0;
         });
}

bool err_a_little_below_zero(const Wrong& wrong) {
  return wrong.all_small &&
         has_value_where(wrong, [](const WrongValue& value) { return std::signbit(value.input); });
}

// Each bound on a gap lies a little above the largest that published builds show.
bool has_gap_below(const Wrong& wrong, double most) { return wrong.gap && *wrong.gap < most; }
bool is_channels_last(const Wrong& wrong) { return wrong.variant.starts_with("channels-last"); }

bool are_in_16_bits(const Wrong& wrong) { return wrong.dtype.ends_with("float16"); }

bool show_bfloat16_weights(const Wrong& wrong) {
  return wrong.dtype == "bfloat16" && has_gap_below(wrong, 0.4);
}

// The sum of squares stalls, which stretches the result. A result of zeros has as small a gap, but no spread.
bool show_bfloat16_moments(const Wrong& wrong) {
  return wrong.dtype == "bfloat16" && is_channels_last(wrong) && has_gap_below(wrong, 0.9) &&
         wrong.actual.high - wrong.actual.low >= (wrong.expected.high - wrong.expected.low) / 2;
}

// The inputs lie between -2 and 2, and so does each of their means. 16 of 35 channels are affected.
bool mix_up_channels(const Wrong& wrong) {
  return wrong.is_quantised && is_channels_last(wrong) && wrong.gap && wrong.share < 0.46 &&
         wrong.actual.lies_within(-2, 2);
}

bool compare_parts_apart(const Wrong& wrong) {
  const auto is_truth = [](double value) { return value == 0 || value == 1; };
  return wrong.dtype.starts_with("complex") && wrong.gap && is_truth(wrong.actual.low) &&
         is_truth(wrong.actual.high) && is_truth(wrong.expected.low) && is_truth(wrong.expected.high);
}

// The second result holds the places of the maxima, in planes of at most 36 numbers.
bool are_0_for_negative_integers(const Wrong& wrong) {
  return wrong.dtype.starts_with("int") && is_channels_last(wrong) && wrong.gap &&
         (wrong.output == 0 ? wrong.actual.lies_within(0, 0) && wrong.expected.high < 0
                            : wrong.actual.lies_within(0, 35));
}

// Of five numbers between -2 and 2.
bool show_half_of_complex32(const Wrong& wrong) {
  return wrong.dtype == "complex32" && wrong.actual.lies_within(0, 10) && has_gap_below(wrong, 0.5);
}

// The gradient is the only output after the result. Each of its numbers sums up to three between -2 and 2.
bool misplace_gradient(const Wrong& wrong) {
  return is_channels_last(wrong) && wrong.output == 1 && wrong.gap && wrong.actual.lies_within(-6, 6);
}

bool lacks_weight_for_bias(const Observation& fault) {
  return fault.is<Threw>() && fault.as<Threw>()->error == "tensor does not have a device";
}

bool saturate_in_int8(const Wrong& wrong) { return wrong.dtype == "int8" && wrong.gap; }

bool is_illegal_in(const Observation& fault, const char* function) {
  return fault.ending() == Ending::IllegalInstruction && fault.as<Died>()->function == function;
}
bool traps_in_fbgemm(const Observation& fault) { return is_illegal_in(fault, "fbgemm::FindMinMax"); }
bool traps_in_apply_grad_input(const Observation& fault) {
  return is_illegal_in(fault, "at::native::apply_grad_input");
}
bool fbgemm_refuses_cpu(const Observation& fault) {
  return fault.is<Threw>() && contains(fault.as<Threw>()->error, "Your CPU does not support FBGEMM");
}

bool mkl_factorises_from_threads(const Observation& fault) {
  if (!fault.uses_mkl) return false;
  if (fault.is<Wrong>()) return fault.as<Wrong>()->variant.ends_with(" threads");
  if (fault.is<Threw>()) return contains(fault.as<Threw>()->error, "Pivots given to lu_solve");
  return fault.is<Died>() && any_glob_matches({"*160, 160]*", "*2100, 2100]*"}, fault.as<Died>()->call);
}
bool mkl_refuses_plan(const Observation& fault) {
  return fault.is<Threw>() && contains(fault.as<Threw>()->error, "Inconsistent configuration parameters");
}
bool dies_in_padding(const Observation& fault) {
  return fault.ending() == Ending::SegmentationFault && contains(fault.as<Died>()->call, "[1, 134, 23, 12]");
}
bool divides_by_zero_in_depthwise(const Observation& fault) {
  return fault.ending() == Ending::ArithmeticError && contains(fault.as<Died>()->call, "[3, 1, 1, ");
}
bool dies_in_bfloat16(const Observation& fault) {
  return fault.is<Died>() && contains(fault.as<Died>()->call, "(bfloat16[");
}
bool errs_in_bfloat16_on_threads(const Observation& fault) {
  return fault.is<Wrong>() && glob_matches("bfloat16 on * threads", fault.as<Wrong>()->variant);
}

// The same operator has the same defect in a user's case.
std::string id_in_our_own_cases(const Observation& fault) {
  if (!fault.is_of_case_file) return fault.id;
  const Strings parts = split(fault.id, "/");
  return (fault.level.is_set() ? "ops/" + parts.at(1) : parts.at(1) + "/ops") + '/' + parts.at(2);
}

constexpr const char* kNewerOneDnn = "Build with a newer oneDNN, or with USE_MKLDNN=0.";
constexpr const char* kAboutBatchedLu =
    "Build with another BLAS, or apply pytorch/pytorch#181570. Only the LU of several large matrices in one "
    "call is affected. To accept that: --waive '*/linalg_solve' --waive '*/linalg_lu_factor'";
constexpr const char* kSveTanh = "SVE's tanh is (exp(2x) - 1) / (exp(2x) + 1), which loses small arguments";
constexpr const char* kWithoutFbgemm = "For CPUs without AVX2, build with USE_FBGEMM=0.";

}  // namespace

const std::vector<KnownFault>& known_faults() {
  // clang-format off
  static const std::vector<KnownFault> table{
      {{"blas/dot/bfloat16"}, numbers<stop_at_256>, "1.0", "2.8",
       "a bfloat16 dot product is summed in bfloat16", "pytorch/pytorch#152676"},
      {{"vec/avx512/compare/*"}, numbers<miss_nan_in_ne>, "1.10", "2.1",
       "AVX-512's != is false where an input is NaN", "pytorch/pytorch#97466"},
      {{"vec/avx512/maximum/bfloat16"}, numbers<err_near_nan>, "1.10", "2.1",
       "AVX-512's bfloat16 maximum loses NaN, and rounds up the lanes beside it",
       "ATen/cpu/vec/vec512/vec512_bfloat16.h"},
      {{"ops/*/upsample_*"}, numbers<show_bfloat16_weights>, "1.0", "2.1",
       "bfloat16 is resampled with bfloat16 weights and sums", "pytorch/pytorch#91169"},
      {{"ops/*/group_norm"}, numbers<show_bfloat16_moments>, "1.0", "2.0",
       "the moments of bfloat16 are summed in bfloat16", "pytorch/pytorch#77507"},
      {{"ops/avx512/*avg_pool2d", "ops/avx512/upsample_bilinear2d"}, numbers<mix_up_channels>, "1.10", "2.1",
       "AVX-512 puts 16 quantised numbers in the wrong order", "ATen/cpu/vec/vec512/vec512_qint.h"},
      {{"ops/avx*/eq_", "ops/avx*/ne_", "cuda/ops/eq_", "cuda/ops/ne_"}, numbers<compare_parts_apart>, "1.0", "2.1",
       "the vector code compares real and imaginary parts apart", "pytorch/pytorch#97374"},
      {{"ops/*/max_pool?d_with_indices"}, numbers<are_0_for_negative_integers>, "2.1", "2.5",
       "channels-last max pooling of negative integers gives 0", "pytorch/pytorch#109586"},
      {{"ops/*/linalg_vector_norm"}, numbers<show_half_of_complex32>, "2.0", "2.6",
       "complex32 is read as float16", "pytorch/pytorch#132634"},
      {{"cuda/ops/linalg_vector_norm"}, numbers<show_half_of_complex32>, "2.0", "",
       "CUDA reads complex32 as float16", "ATen/native/cuda/ReduceNormKernel.cu"},
      {{"cuda/ops/native_batch_norm"}, lacks_weight_for_bias, "1.0", "",
       "CUDA's gradient of batch norm throws where there is a bias and no weight",
       "ATen/native/cuda/Normalization.cuh"},
      {{"cuda/ops/avg_pool2d"}, numbers<misplace_gradient>, "1.6", "2.14",
       "CUDA's gradient of channels-last average pooling ignores the padding", "pytorch/pytorch#188344"},
      {{"vec/sve/tanh/*float16", "vec/sve/tanh/float32"}, numbers<lose_sign_of_zero>, "2.7", "",
       kSveTanh, "pytorch/pytorch#143741"},
      {{"vec/sve/mish/bfloat16", "vec/sve/mish/float32"}, numbers<vanish_at_minus_80>, "2.7", "",
       kSveTanh, "pytorch/pytorch#143741"},
      {{"vec/sve/mish/float16"}, numbers<err_a_little_below_zero>, "2.7", "",
       kSveTanh, "pytorch/pytorch#143741"},

      {{"ops/*"}, fbgemm_refuses_cpu, "1.0", "",
       "it transposes with FBGEMM, which needs AVX2", "ATen/native/cpu/utils.h", kWithoutFbgemm, true},
      {{"ops/*/quantized.linear_dynamic"}, traps_in_fbgemm, "1.12", "",
       "the oneDNN engine calls FBGEMM's AVX2 code without asking the CPU",
       "ATen/native/quantized/cpu/qlinear_dynamic.cpp", kWithoutFbgemm},
      {{"ops/*/*upsample_*"}, traps_in_apply_grad_input, "2.1", "",
       "all dispatch levels share one inline function, and the linker kept a copy that this CPU cannot run",
       "ATen/native/UpSample.h",
       "Link the default level's objects before the others, or make apply_grad_input static."},
      {{"ops/*/_int_mm"}, numbers<saturate_in_int8>, "2.4", "2.6",
       "oneDNN's int8 products saturate on a CPU without VNNI", "pytorch/pytorch#136746",
       "Build with USE_MKLDNN=0, or build PyTorch 2.6 or later.", true},
      {{"ops/*/linalg_solve", "ops/*/linalg_lu_factor", "deep/*/linalg_solve/*"}, mkl_factorises_from_threads, "2.1", "",
       "after set_num_threads, each thread of a batch calls MKL's LU, which starts threads of its own",
       "pytorch/pytorch#142815", kAboutBatchedLu},
      {{"ops/*/fft_*"}, mkl_refuses_plan, "1.0", "",
       "MKL 2024 and later refuse a Fourier transform with a stride of 0", "pytorch/pytorch#154477",
       "Use MKL 2023, or apply pytorch/pytorch#154585."},
      {{"ops/*/conv2d"}, dies_in_padding, "1.12", "2.7",
       "oneDNN crashes where every window of a convolution lies in the padding", "pytorch/pytorch#136348",
       kNewerOneDnn},
      {{"ops/*/conv2d", "deep/*/conv2d"}, divides_by_zero_in_depthwise, "1.0", "2.4",
       "oneDNN divides by zero in a depthwise convolution with a wide kernel", "pytorch/pytorch#120211",
       kNewerOneDnn},
      {{"ops/avx512/thnn_conv2d"}, dies_in_bfloat16, "2.1", "2.2",
       "on a CPU without bfloat16 instructions, oneDNN's bfloat16 product corrupts the heap on threads",
       "oneDNN 3.1", kNewerOneDnn},
      {{"ops/avx512/slow_conv_transpose3d"}, errs_in_bfloat16_on_threads, "2.4", "2.7",
       "on a CPU with AMX, oneDNN's bfloat16 gradient of the weights is wrong on threads", "oneDNN 3.4 and 3.5",
       kNewerOneDnn},
      {{"custom/*/_fused_sgd_"}, numbers<are_in_16_bits>, "2.4", "",
       "fused SGD on the CPU leaves 16-bit parameters as they are", "ATen/native/cpu/FusedSGDKernel.cpp",
       "Leave out fused=True."},
      {{"custom/*/linalg_matrix_exp"}, numbers<are_in_16_bits>, "1.0", "",
       "matrix_exp has no coefficients for 16 bits", "ATen/native/LinearAlgebra.cpp",
       "Convert its input to float32."},
      {{"custom/*/soft_margin_loss*"}, numbers<are_in_16_bits>, "1.0", "",
       "soft_margin_loss overflows in float16", "ATen/native/Loss.cpp", "Convert its input to float32."},
  };
  // clang-format on
  return table;
}

const KnownFault* find_known_fault(const Observation& fault, const std::string& source_version) {
  const std::string id = id_in_our_own_cases(fault);
  for (const auto& known : known_faults()) {
    const bool is_affected =
        std::is_gteq(compare_versions(source_version, known.first_version)) &&
        (*known.fixed_in == 0 || std::is_lt(compare_versions(source_version, known.fixed_in)));
    if (is_affected && (any_glob_matches(known.checks, id) || any_glob_matches(known.checks, fault.id)) &&
        known.is_shown_by(fault))
      return &known;
  }
  return nullptr;
}

}  // namespace vt
