#include "verify_torch/verify.h"

#include <nlohmann/json.hpp>

#include "harness/os/process.h"
#include "harness/os/run.h"

namespace verify_torch {

Report verify(const std::vector<std::string>& options, const std::string& program) try {
  const vt::TemporaryFolder folder(vt::fs::temp_directory_path());
  const vt::fs::path file = folder.path() / "report.json";
  vt::Command command{{program, "--quiet"}};
  command.argv.insert(command.argv.end(), options.begin(), options.end());
  command.argv.insert(command.argv.end(), {"--json", file});
  constexpr double kNoTimeout = 1e8;  // the program has one for each step
  const vt::Completed outcome = vt::run_to_end(command, kNoTimeout);

  Report report;
  report.json = vt::read_if_present(file);
  if (report.json.empty()) {
    report.problem = program + ' ' + outcome.exit.describe() + ": " + vt::last_lines(outcome.output, 3);
    return report;
  }
  const auto json = nlohmann::json::parse(report.json);
  const auto text = [](const nlohmann::json& value) {
    return value.is_string() ? value.get<std::string>() : "";
  };
  report.problem = text(json.at("problem"));
  for (const auto& check : json.at("checks")) {
    report.checks.push_back(
        {text(check.at("id")), text(check.at("status")), text(check.at("message")), text(check.at("fix"))});
  }
  const std::string verdict = text(json.at("verdict"));
  report.verdict = verdict == "verified" ? Verdict::Verified
                   : verdict == "failed" ? Verdict::Failed
                                         : Verdict::Unverified;
  return report;
} catch (const std::exception& error) {
  return {Verdict::Unverified, error.what(), {}, ""};
}

}  // namespace verify_torch
