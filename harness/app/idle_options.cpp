#include "harness/app/idle_options.h"

#include "harness/model/error.h"
#include "harness/model/wording.h"
#include "harness/os/files.h"

namespace vt {
namespace {

const Strings kSubjects{"--torch",    "--python", "--cpu",       "--tests",
                        "--baseline", "--debug",  "--reference", "--config"};
const Strings kOneValueEach{"--save-baseline", "--history",    "--save-worker", "--threshold", "--timeout",
                            "--seed",          "--jobs",       "--sysroot",     "--launcher",  "--worker",
                            "--cache-dir",     "--reproducer", "--bridge"};
const Strings kOutputs{"--json",        "--junit",          "--markdown", "--html",
                       "--annotations", "--benchmark-json", "--verbose",  "--quiet"};
const Strings kForDebugging{"--debug", "--torch",   "--python",   "--checks",    "--worker",
                            "--seed",  "--sysroot", "--launcher", "--cache-dir", "--verbose",
                            "--quiet", "--bridge",  "--env",      "--config",    "--cases"};
const Strings kAboutRunning{"--bridge", "--cpu",     "--sysroot", "--launcher",
                            "--worker", "--timeout", "--seed",    "--locate"};

Strings overridden_values(const GivenOptions& given) {
  Strings findings;
  for (const auto& [option, values] : given) {
    for (const auto& value : values) {
      // Two virtual environments link to one interpreter.
      if (value == values.back() || (option != "--python" && same_file(value, values.back()))) continue;
      const std::string twice = fmt::format("{} is given as both {} and {}", option, value, values.back());
      if (is_one_of(option, kSubjects))
        throw Unverified(
            twice + ", but a run takes one. Run once for each; verify-torch report puts them side by side");
      if (is_one_of(option, kOneValueEach)) findings.push_back(twice + "; only the last has an effect");
    }
  }
  return findings;
}

// "" if the option has an effect.
std::string why_idle(const std::string& option, const Options& options) {
  const Request& request = options.request;
  if (options.clear_cache)
    return is_one_of(option, {"--clear-cache", "--cache-dir", "--config", "--verbose", "--quiet"})
               ? ""
               : "beside --clear-cache";
  if (!options.debugged_check.empty()) return is_one_of(option, kForDebugging) ? "" : "beside --debug";
  if (options.renders_saved) return is_one_of(option, kOutputs) ? "" : "on saved reports";
  if (option == "--threshold" && request.bench.baseline.empty()) return "without --baseline";
  if (option == "--cases" && request.selection.wants(Suite::Bench) && !request.worker.own_checks.empty())
    return "on the benchmarks beside --checks: time them in a run of their own";
  if (request.selection.list_only && is_one_of(option, {"--save-baseline", "--history", "--waive",
                                                        "--reproducer", "--reference", "--locate"}))
    return "beside --list";
  if (!request.runs_the_build() && is_one_of(option, kAboutRunning)) return "on an audit, which runs nothing";
  return "";
}

}  // namespace

Strings idle_options(const Options& options, const GivenOptions& given) {
  Strings findings = overridden_values(given);
  for (const auto& [option, values] : given) {
    if (const std::string why = why_idle(option, options); !why.empty())
      findings.push_back(fmt::format("{} has no effect {}", option, why));
  }
  return findings;
}

}  // namespace vt
