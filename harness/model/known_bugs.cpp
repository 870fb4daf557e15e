#include "harness/model/known_bugs.h"

namespace vt {
namespace {

struct KnownBug {
  const char* check;
  const char* symptom;  // a glob over the message, so that any other failure of the check stands
  const char* first_version;
  const char* fixed_in;
  const char* description;
  const char* reference;
};

const std::vector<KnownBug> kKnownBugs{
    {"blas/dot/bfloat16", "*expected 1000, got 256 *", "1.0", "2.8",
     "a bfloat16 dot product is summed in bfloat16", "pytorch/pytorch#152676"},
};

}  // namespace

void excuse_known_bug(Result& result, const std::string& torch_version) {
  if (result.status != Status::Fail || torch_version.empty()) return;
  for (const auto& bug : kKnownBugs) {
    const bool affected = std::is_gteq(compare_versions(torch_version, bug.first_version)) &&
                          std::is_lt(compare_versions(torch_version, bug.fixed_in));
    if (!affected || !glob_matches(bug.check, result.id) || !glob_matches(bug.symptom, result.message))
      continue;
    result.status = Status::Warn;
    result.message = "a bug in the source of PyTorch " + torch_version +
                     ", not in this build: " + bug.description + " (" + bug.reference + ")\n" +
                     result.message;
    result.fix = std::string("Nothing to mend in the build. PyTorch ") + bug.fixed_in + " is free of it.";
    result.cause = bug.reference;
    return;
  }
}

}  // namespace vt
