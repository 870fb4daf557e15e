#include "harness/model/request.h"

#include "harness/model/wording.h"

namespace vt {

std::string suite_of(const std::string& id) { return id.substr(0, id.find('/')); }

bool id_matches(const std::string& pattern, const std::string& id) {
  return glob_matches(pattern, id) || glob_matches(pattern + "/*", id);
}

bool Request::selects(const std::string& id) const {
  const auto matches = [&](const std::string& filter) { return id_matches(filter, id); };
  return wants(suite_of(id)) && (filters.empty() || std::any_of(filters.begin(), filters.end(), matches));
}

bool Request::may_select_below(const std::string& id) const {
  const std::string prefix = id + '/';
  const auto may_match = [&](const std::string& filter) {
    const std::string literal = (filter + '/').substr(0, filter.find_first_of("*?"));
    return literal.starts_with(prefix) || prefix.starts_with(literal);
  };
  return wants(suite_of(id)) && (filters.empty() || std::any_of(filters.begin(), filters.end(), may_match));
}

std::string rerun_command(const Request& request, const std::string& torch_path, const std::string& id) {
  std::string command = "verify-torch";
  const auto add = [&](const std::string& option, const std::string& value) {
    if (!value.empty()) command += " --" + option + ' ' + shell_quote(value);
  };
  add("torch", request.python.empty() && request.torch.empty() ? torch_path : request.torch);
  add("python", request.python);
  if (id.starts_with("build/expect/") || suite_of(id) == "audit") {
    for (const auto& file : request.expect_from) add("expect-from", file);
    for (const auto& pair : request.expect) add("expect", pair);
  }
  for (const auto& name : request.require) add("require", name);
  add("cpu", request.cpu);
  add("sysroot", request.sysroot);
  add("launcher", request.launcher);
  add("worker", request.worker);
  add("cache-dir", request.cache_dir);
  add("tests", request.tests);
  for (const auto& file : request.checks) add("checks", file);
  if (suite_of(id) == "bench") add("baseline", request.baseline);
  if (suite_of(id) == "bench" && request.threshold != Request().threshold)
    add("threshold", fixed(request.threshold, 1));
  if (request.seed != 0) add("seed", std::to_string(request.seed));
  if (request.timeout != 0) add("timeout", fixed(request.timeout, 2));
  if (request.strict) command += " --strict";
  if (!is_one_of(suite_of(id), kSmokeSuites)) {
    add("suite", suite_of(id));
  } else if (!request.wants(suite_of(id))) {
    add("suite", join(request.suites, ","));
  }
  add("filter", id);
  return command;
}

}  // namespace vt
