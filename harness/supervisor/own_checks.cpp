#include "harness/supervisor/own_checks.h"

#include "harness/model/wording.h"

namespace vt {

std::optional<Observation> unused_own_code(const Selection& selection, const Strings& files,
                                           const OwnCode& code) {
  Strings findings;
  for (const auto& file : files) {
    if (contains(read_if_present(file), "RUN_ALL_TESTS"))
      findings.push_back("the main() of " + file +
                         " is never called: move its set-up into a testing::Environment");
  }
  for (const auto& name : code.needs_without_a_test)
    findings.push_back("VT_NEEDS names " + name + ", which is no test");
  const bool has_no_answer = code.checks.empty() && !files.empty() && !selection.wants(Suite::Bench);
  if (has_no_answer)
    findings.push_back(join(files, ", ") + " holds no check; kernels are timed by --suite bench");
  Strings left_out;
  for (const auto& check : code.checks) {
    if (!selection.wants(suite_of(check.filed_id())) && !files.empty()) left_out.push_back(check.filed_id());
  }
  if (!left_out.empty()) findings.push_back("--suite leaves out your own " + first_few(left_out));
  if (findings.empty()) return std::nullopt;
  Observation unused =
      notice("custom/unused", findings, "Correct the file or the options, if that is not what you meant.");
  if (has_no_answer) unused.outcome = kUnknown;
  unused.is_named = true;
  return unused;
}

Observation with_advice_for_own_code(Observation observation, const Death& death) {
  const bool in_own_module = death.site && file_name(death.site->library).starts_with("verify-torch-");
  const bool cpu_lacks_instruction = death.exit.ending == Ending::IllegalInstruction && !in_own_module;
  if (cpu_lacks_instruction) return observation;
  const std::string own_fix = traits_of(Suite::Custom).usual_fix;
  observation.fix = death.exit.ending == Ending::Hung ? own_fix + " If it is only slow, raise --timeout."
                    : death.site && !in_own_module
                        ? own_fix + " Look first at what it passes to that library."
                        : own_fix;

  return observation;
}

Observation explain_own_load_failure(const std::string& error, const Death& death, const Target& target) {
  if (error.empty()) {
    return with_advice_for_own_code(
        explain_death(death, {"custom/load"}, "in a static initialiser of your own checks", target), death);
  }
  return {
      "custom/load", kPrevented, "libtorch loads, but your own checks do not: " + error,
      "They may use libtorch and the C++ library alone. Give the source of anything else with --checks too."};
}

}  // namespace vt
