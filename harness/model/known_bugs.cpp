#include "harness/model/known_bugs.h"

#include <cmath>

#include "harness/model/version.h"

namespace vt {
namespace {

struct KnownBug {
  const char* check;
  bool (*is_shown_by)(const Evidence&);  // any other failure of the check stays a failure
  const char* first_version;
  const char* fixed_in;  // "" while no fixed version is known
  const char* description;
  const char* reference;
};

bool has_value_where(const Evidence& evidence, bool (*holds)(const WrongValue&)) {
  return std::any_of(evidence.wrong_values.begin(), evidence.wrong_values.end(), holds);
}

bool stops_at_256(const Evidence& evidence) {
  return has_value_where(
      evidence, [](const WrongValue& value) { return value.expected == 1000 && value.actual == 256; });
}

bool errs_near_nan(const Evidence& evidence) { return evidence.all_near_nan; }
bool misses_nan_in_ne(const Evidence& evidence) {
  return evidence.all_near_nan && evidence.operator_name.starts_with("ne.");
}

bool loses_sign_of_zero(const Evidence& evidence) {
  return evidence.all_small && has_value_where(evidence, [](const WrongValue& value) {
           return value.expected == 0 && std::signbit(value.expected) && value.actual == 0;
         });
}

bool vanishes_at_minus_80(const Evidence& evidence) {
  return evidence.all_small && has_value_where(evidence, [](const WrongValue& value) {
           return value.input == -80 && value.actual == 0;
         });
}

bool errs_a_little_below_zero(const Evidence& evidence) {
  return evidence.all_small &&
         has_value_where(evidence, [](const WrongValue& value) { return std::signbit(value.input); });
}

bool fails_only_in(const Evidence& evidence, const Strings& dtypes) {
  const Strings& failed = evidence.failed_dtypes;
  return !failed.empty() && std::all_of(failed.begin(), failed.end(),
                                        [&](const std::string& dtype) { return is_one_of(dtype, dtypes); });
}

bool only_in_bfloat16(const Evidence& evidence) { return fails_only_in(evidence, {"bfloat16"}); }
// bfloat16 has a known bug of its own in the same versions.
bool only_when_quantised(const Evidence& evidence) {
  return fails_only_in(evidence, {"quantised", "bfloat16"});
}
bool only_in_complex(const Evidence& evidence) {
  return fails_only_in(evidence, {"complex64", "complex128"});
}
bool only_in_complex32(const Evidence& evidence) { return fails_only_in(evidence, {"complex32"}); }
bool only_in_signed_integers(const Evidence& evidence) {
  return fails_only_in(evidence, {"int8", "int16", "int32", "int64"});
}

bool traps_in_fbgemm(const Evidence& evidence) { return evidence.illegal_in == "fbgemm::FindMinMax"; }
bool traps_in_apply_grad_input(const Evidence& evidence) {
  return evidence.illegal_in == "at::native::apply_grad_input";
}

constexpr const char* kComplexEquality = "the vector code compares real and imaginary parts apart";
constexpr const char* kAvx512Quantise = "AVX-512 puts 16 quantised numbers in the wrong order";
constexpr const char* kSveTanh = "SVE's tanh is (exp(2x) - 1) / (exp(2x) + 1), which loses small arguments";

const std::vector<KnownBug> kKnownBugs{
    {"blas/dot/bfloat16", stops_at_256, "1.0", "2.8", "a bfloat16 dot product is summed in bfloat16",
     "pytorch/pytorch#152676"},
    {"vec/avx512/compare/*", misses_nan_in_ne, "1.10", "2.1", "AVX-512's != is false where an input is NaN",
     "pytorch/pytorch#97466"},
    {"vec/avx512/maximum/bfloat16", errs_near_nan, "1.10", "2.1",
     "AVX-512's bfloat16 maximum loses NaN, and rounds up the lanes beside it",
     "ATen/cpu/vec/vec512/vec512_bfloat16.h"},
    {"ops/*/upsample_*", only_in_bfloat16, "1.0", "2.0",
     "bfloat16 is resampled with bfloat16 weights and sums", "pytorch/pytorch#91169"},
    {"ops/avx512/*avg_pool2d", only_when_quantised, "1.10", "2.1", kAvx512Quantise,
     "ATen/cpu/vec/vec512/vec512_qint.h"},
    {"ops/avx512/upsample_bilinear2d", only_when_quantised, "1.10", "2.1", kAvx512Quantise,
     "ATen/cpu/vec/vec512/vec512_qint.h"},
    {"ops/default/quantized.linear_dynamic", traps_in_fbgemm, "1.12", "",
     "the oneDNN engine calls FBGEMM's AVX2 code without asking the CPU",
     "ATen/native/quantized/cpu/qlinear_dynamic.cpp"},
    {"ops/*/*upsample_*", traps_in_apply_grad_input, "2.1", "",
     "all dispatch levels share one inline function, so the linker may keep a copy that this CPU cannot run",
     "ATen/native/UpSample.h"},
    {"ops/*/eq_", only_in_complex, "1.0", "2.1", kComplexEquality, "pytorch/pytorch#97374"},
    {"ops/*/ne_", only_in_complex, "1.0", "2.1", kComplexEquality, "pytorch/pytorch#97374"},
    {"ops/*/group_norm", only_in_bfloat16, "1.0", "2.0", "the moments of bfloat16 are summed in bfloat16",
     "pytorch/pytorch#77507"},
    {"ops/*/max_pool?d_with_indices", only_in_signed_integers, "2.1", "2.5",
     "channels-last max pooling of negative integers gives 0", "pytorch/pytorch#109586"},
    {"ops/*/linalg_vector_norm", only_in_complex32, "2.0", "2.6", "complex32 is read as float16",
     "pytorch/pytorch#132634"},
    {"ops/*/_int_mm", only_in_signed_integers, "2.4", "2.6", "int8 products saturate on a CPU without VNNI",
     "pytorch/pytorch#136746"},
    {"vec/sve/tanh/*float16", loses_sign_of_zero, "2.7", "", kSveTanh, "pytorch/pytorch#143741"},
    {"vec/sve/tanh/float32", loses_sign_of_zero, "2.7", "", kSveTanh, "pytorch/pytorch#143741"},
    {"vec/sve/mish/bfloat16", vanishes_at_minus_80, "2.7", "", kSveTanh, "pytorch/pytorch#143741"},
    {"vec/sve/mish/float16", errs_a_little_below_zero, "2.7", "", kSveTanh, "pytorch/pytorch#143741"},
    {"vec/sve/mish/float32", vanishes_at_minus_80, "2.7", "", kSveTanh, "pytorch/pytorch#143741"},
};

}  // namespace

void mark_known_bug(Result& result, const std::string& torch_version) {
  if (result.status != Status::Fail || torch_version.empty()) return;
  for (const auto& bug : kKnownBugs) {
    const bool affected = std::is_gteq(compare_versions(torch_version, bug.first_version)) &&
                          (*bug.fixed_in == 0 || std::is_lt(compare_versions(torch_version, bug.fixed_in)));
    if (!affected || !glob_matches(bug.check, result.id) || !bug.is_shown_by(result.evidence)) continue;
    result.status = Status::Warn;
    result.message = "a bug in the source of PyTorch " + torch_version +
                     ", not in this build: " + bug.description + " (" + bug.reference + ")\n" +
                     result.message;
    result.fix = "Nothing to fix in the build.";
    if (*bug.fixed_in != 0) result.fix += std::string(" PyTorch ") + bug.fixed_in + " is free of it.";
    result.cause = bug.reference;
    return;
  }
}

}  // namespace vt
