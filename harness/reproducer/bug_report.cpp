#include "harness/reproducer/bug_report.h"

#include "harness/model/encoding.h"
#include "harness/model/traits.h"
#include "harness/model/wording.h"
#include "harness/report/summary.h"

namespace vt {
namespace {

std::string build_and_machine(const Result& failure, const Report& report) {
  const Build& build = report.torch;
  StringMap facts = build.runtime ? describe_for_speed(build) : StringMap{{"version", build.version}};
  facts["flags"] = value_or_empty(build.settings, "CXX_FLAGS");
  facts["CPU and system"] = describe_host(report.host);
  facts["architecture"] = build.arch.name();
  if (failure.level.is_set()) facts["dispatch level"] = failure.level.name();
  std::string text;
  for (const auto& [name, value] : facts) text += value.empty() ? "" : fmt::format("{}: {}\n", name, value);
  return text;
}

}  // namespace

std::string bug_report(const Result& failure, const Report& report, const std::string& script) {
  // GitHub takes 65,536 characters.
  constexpr std::size_t kLongestScript = 55000;
  return "### What goes wrong\n\n" + code_block(failure.id + ": " + failure.message) +
         "\n### The build and the machine\n\n" + code_block(trim(build_and_machine(failure, report))) +
         "\n### To reproduce it\n\n" +
         (script.size() > kLongestScript ? "Run the attached script. It is too long to paste.\n"
                                         : code_block(trim(script), "python")) +
         "\nFound by verify-torch " VT_VERSION ".\n";
}

}  // namespace vt
