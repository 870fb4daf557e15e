#include "harness/model/known_bugs.h"

#include "harness/model/version.h"

namespace vt {
namespace {

struct KnownBug {
  const char* check;
  const char* symptom;  // a glob over the message, so that any other failure of the check stands
  const char* first_version;
  const char* fixed_in;  // "" while no fixed version is known
  const char* description;
  const char* reference;
};

constexpr const char* kSveTanh = "SVE's tanh is (exp(2x) - 1) / (exp(2x) + 1), which loses small arguments";

const std::vector<KnownBug> kKnownBugs{
    {"blas/dot/bfloat16", "*expected 1000, got 256 *", "1.0", "2.8",
     "a bfloat16 dot product is summed in bfloat16", "pytorch/pytorch#152676"},
    {"vec/avx512/compare/*", "ne.Tensor*each within 15 places of a NaN input*", "1.10", "2.1",
     "AVX-512's != is false where an input is NaN", "pytorch/pytorch#97466"},
    {"vec/avx512/maximum/bfloat16", "*each within 15 places of a NaN input*", "1.10", "2.1",
     "AVX-512's bfloat16 maximum loses NaN, and rounds up the lanes beside it",
     "ATen/cpu/vec/vec512/vec512_bfloat16.h"},
    {"vec/sve/tanh/*float16", "*none by that many ULP of 1*expected -0, got 0*", "2.7", "", kSveTanh,
     "pytorch/pytorch#143741"},
    {"vec/sve/tanh/float32", "*none by that many ULP of 1*expected -0, got 0*", "2.7", "", kSveTanh,
     "pytorch/pytorch#143741"},
    {"vec/sve/mish/bfloat16", "*none by that many ULP of 1*of -80: *, got -0 *", "2.7", "", kSveTanh,
     "pytorch/pytorch#143741"},
    {"vec/sve/mish/float16", "*none by that many ULP of 1*] of -*", "2.7", "", kSveTanh,
     "pytorch/pytorch#143741"},
    {"vec/sve/mish/float32", "*none by that many ULP of 1*of -80: *, got -0 *", "2.7", "", kSveTanh,
     "pytorch/pytorch#143741"},
};

}  // namespace

void excuse_known_bug(Result& result, const std::string& torch_version) {
  if (result.status != Status::Fail || torch_version.empty()) return;
  for (const auto& bug : kKnownBugs) {
    const bool affected = std::is_gteq(compare_versions(torch_version, bug.first_version)) &&
                          (*bug.fixed_in == 0 || std::is_lt(compare_versions(torch_version, bug.fixed_in)));
    if (!affected || !glob_matches(bug.check, result.id) || !glob_matches(bug.symptom, result.message))
      continue;
    result.status = Status::Warn;
    result.message = "a bug in the source of PyTorch " + torch_version +
                     ", not in this build: " + bug.description + " (" + bug.reference + ")\n" +
                     result.message;
    result.fix = "Nothing to mend in the build.";
    if (*bug.fixed_in != 0) result.fix += std::string(" PyTorch ") + bug.fixed_in + " is free of it.";
    result.cause = bug.reference;
    return;
  }
}

}  // namespace vt
