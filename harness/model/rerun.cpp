#include "harness/model/rerun.h"

#include "harness/model/wording.h"

namespace vt {
namespace {

// `waived` are the waived results that this one's status rests on.
std::string rerun_command(const Request& request, const std::string& torch_path, const Observation& basis,
                          const Strings& waived) {
  const std::string& id = basis.id;
  std::string command = "verify-torch";
  const auto add = [&](const std::string& option, const std::string& value) {
    if (!value.empty()) command += " --" + option + ' ' + shell_quote(value);
  };
  const OrOther<Suite> suite = suite_of(id);
  const BuildChoice& build = request.build;
  add("torch", build.python.empty() && build.torch.empty() ? torch_path : build.torch);
  add("python", build.python);
  StringMap variables = request.variables;
  variables.insert(basis.variables.begin(), basis.variables.end());
  for (const auto& [name, value] : variables) add("env", join({name, value}, "="));
  if (id.starts_with("build/expect/") || suite == Suite::Audit) {
    if (request.expect.from_environment) command += " --expect-env";
    for (const auto& file : request.expect.files) add("expect-from", file);
    for (const auto& pair : request.expect.pairs) add("expect", pair);
  }
  const bool needs_cases =
      basis.is_of_case_file || id.starts_with("bench/custom/") || id == "build/reference";
  for (const auto& file : needs_cases ? request.case_files : Strings()) add("cases", file);
  for (const auto& path : needs_cases || id.starts_with("build/extension/") ? request.extensions : Strings())
    add("extension", path);
  for (const auto& name : request.selection.required) add("require", name);
  add("cpu", request.run.cpu);
  add("sysroot", request.run.sysroot);
  add("launcher", request.run.launcher);
  add("worker", request.worker.saved);
  add("bridge", name_of(request.worker.bridge));
  add("cache-dir", request.cache_folder);
  if (suite == Suite::CTest) add("tests", request.tests_folder);
  for (const auto& file : request.worker.own_checks) add("checks", file);
  if (suite == Suite::Ops || basis.is_of_case_file || id == "build/reference")
    add("reference", request.reference);
  if (suite == Suite::Bench) add("baseline", request.bench.baseline);
  if (suite == Suite::Bench && request.bench.threshold != BenchOptions().threshold)
    add("threshold", fixed(request.bench.threshold, 1));
  if (request.run.seed != 0) add("seed", std::to_string(request.run.seed));
  if (request.run.timeout != 0) add("timeout", fmt::format("{}", request.run.timeout));
  if (request.verdict.strict) command += " --strict";
  for (const auto& waiver : request.verdict.waivers) {
    const auto is_waived_by_it = [&](const std::string& other) { return id_matches(waiver.id, other); };
    if (id == "build/waiver/" + waiver.id || std::any_of(waived.begin(), waived.end(), is_waived_by_it))
      add("waive", waiver.id);
  }
  if (!smoke_suites().contains(suite.value())) {
    add("suite", suite.name());
  } else if (!request.selection.wants(suite)) {
    add("suite", join(request.selection.suite_names(), ","));
  }
  add("filter", basis.comes_with.empty() ? id : basis.comes_with);
  for (const auto& other : waived) add("filter", other == id ? "" : other);
  return command;
}

}  // namespace

void add_rerun_commands(Results& results, const Request& request, const std::string& torch_path) {
  Strings all_waived;
  for (const auto& result : results) {
    if (result.status == Status::Waived) all_waived.push_back(result.id);
  }
  for (auto& result : results) {
    const bool is_routine =
        result.status == Status::Pass || result.status == Status::Skip || result.status == Status::Planned;
    if (is_routine || result.basis.advisory) continue;
    Strings waived = all_waived;
    std::erase_if(waived, [&](const std::string& id) {
      return id != result.id && !any_glob_matches(result.basis.relies_on, id);
    });
    result.rerun = rerun_command(request, torch_path, result.basis, waived);
  }
}

}  // namespace vt
