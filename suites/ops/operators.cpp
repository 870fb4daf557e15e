#include "suites/ops/operators.h"

#include "harness/supervisor/worker_pool.h"

namespace vt {

Observations run_operators(const Subject& subject, const WorkerFiles& files, const Strings& filters,
                           const StringMap& variables) {
  Target target = subject.target;
  for (const auto& [name, value] : variables) target.environment[name] = value;
  const Subject changed = subject.on(target);
  const Selection selection{
      .suites = {Suite::Ops, Suite::Custom}, .filters = filters, .has_case_files = target.has_cases()};
  WorkerPool pool(changed, files);
  Observations observations;
  if (!pool.load(selection, observations)) return observations;
  const JobContext context{changed.target, pool.launcher(), selection, ""};
  for (auto& supervisor : pool.hand_over(make_plan(pool.facts(), selection).jobs, context)) {
    supervisor.run();
    append(observations, supervisor.observations());
  }
  return observations;
}

std::optional<OperatorCount> count_operators(const Observations& observations, const Runtime& runtime) {
  std::set<std::string> names;
  for (const auto& observation : observations) {
    const bool has_run = !observation.is<NotRun>() && !observation.is<Threw>();
    const std::string& id = observation.worker_id;
    // As the build's are counted: in-place and backward forms go with their operator.
    if (has_run && suite_of(observation.id) == Suite::Ops && !id.empty() && !contains(id, "backward") &&
        id != "ops/backends")
      names.insert(id.substr(0, id.find_last_not_of('_') + 1));
  }
  if (names.empty()) return std::nullopt;
  return OperatorCount{.run = names.size(), .total = static_cast<std::uint64_t>(runtime.operator_count)};
}

}  // namespace vt
