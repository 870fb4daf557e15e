#include "harness/model/request.h"

#include "harness/model/wording.h"

namespace vt {

std::string rerun_command(const Request& request, const std::string& torch_path, const std::string& id) {
  std::string command = "verify-torch";
  const auto add = [&](const std::string& option, const std::string& value) {
    if (!value.empty()) command += " --" + option + ' ' + shell_quote(value);
  };
  const OrOther<Suite> suite = suite_of(id);
  const BuildChoice& build = request.build;
  add("torch", build.python.empty() && build.torch.empty() ? torch_path : build.torch);
  add("python", build.python);
  if (id.starts_with("build/expect/") || suite == Suite::Audit) {
    if (request.expect.from_environment) command += " --expect-env";
    for (const auto& file : request.expect.files) add("expect-from", file);
    for (const auto& pair : request.expect.pairs) add("expect", pair);
  }
  for (const auto& path : id.starts_with("build/extension/") ? request.extensions : Strings())
    add("extension", path);
  for (const auto& name : request.selection.required) add("require", name);
  add("cpu", request.run.cpu);
  add("sysroot", request.run.sysroot);
  add("launcher", request.run.launcher);
  add("worker", request.worker.saved);
  add("bridge", name_of(request.worker.bridge));
  add("cache-dir", request.cache_folder);
  add("tests", request.tests_folder);
  for (const auto& file : request.worker.own_checks) add("checks", file);
  if (suite == Suite::Ops || id == "build/reference") add("reference", request.reference);
  if (suite == Suite::Bench) add("baseline", request.bench.baseline);
  if (suite == Suite::Bench && request.bench.threshold != BenchOptions().threshold)
    add("threshold", fixed(request.bench.threshold, 1));
  if (request.run.seed != 0) add("seed", std::to_string(request.run.seed));
  if (request.run.timeout != 0) add("timeout", fmt::format("{}", request.run.timeout));
  if (request.verdict.strict) command += " --strict";
  if (!smoke_suites().contains(suite.value())) {
    add("suite", suite.name());
  } else if (!request.selection.wants(suite)) {
    add("suite", join(request.selection.suite_names(), ","));
  }
  add("filter", id);
  return command;
}

}  // namespace vt
