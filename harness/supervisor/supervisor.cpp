#include "harness/supervisor/supervisor.h"

#include "harness/os/log.h"
#include "harness/os/run.h"
#include "harness/supervisor/own_checks.h"

namespace vt {
namespace {

// After this many, a single cause is breaking every check, and more tries would only cost time.
constexpr int kMostCrashes = 25;
constexpr int kMostHangs = 4;

}  // namespace

Supervisor::Supervisor(JobContext context, Job job, std::unique_ptr<Worker> ready_worker)
    : context_(std::move(context)), job_(std::move(job)), worker_(std::move(ready_worker)) {}

void Supervisor::run() {
  do {
    if (!worker_ && !start_worker()) return;
    run_pending();
    worker_.reset();
  } while (std::any_of(job_.checks.begin(), job_.checks.end(),
                       [&](const auto& check) { return is_pending(check); }));
}

Supervisor::Deaths Supervisor::deaths_near(const Result& result) const {
  const auto found = deaths_.find(result.level);
  return found == deaths_.end() ? Deaths() : found->second;
}

bool Supervisor::is_pending(const Result& result) const {
  const Deaths deaths = deaths_near(result);
  return result.status == Status::Planned && deaths.crashes < kMostCrashes && deaths.hangs < kMostHangs;
}

bool Supervisor::start_worker() {
  worker_ = std::make_unique<Worker>(context_.launcher.command(job_.forced_level, job_.author));
  if (worker_->wait_until_ready(context_.target.timeout(kLoadTimeout))) return false;
  context_.launcher.require_right_build(worker_->events().runtime);
  return true;
}

void Supervisor::run_pending() {
  std::vector<Result*> pending;
  Strings ids;
  for (auto& check : job_.checks) {
    if (!is_pending(check)) continue;
    pending.push_back(&check);
    ids.push_back(check.worker_id);
  }
  const double timeout = context_.target.timeout(kCheckTimeout);
  auto death = worker_->run(ids, timeout);
  const EventStream& events = worker_->events();
  for (std::size_t i = 0; i < events.results.size(); ++i) record(*pending[i], events.results[i]);
  last_runtime = events.runtime;
  if (death && events.results.size() < pending.size())
    return blame(*pending[events.results.size()], *death, events.running);

  // One orderly exit is enough to try the static destructors.
  if (!death && job_.forced_level == Level::None) death = worker_->wait_for_exit(timeout);
  const bool is_own = job_.author == Author::User;
  Result exit{
      .id = is_own ? "custom/exit" : "build/exit", .level = job_.forced_level, .is_users_own = is_own};
  if (job_.forced_level != Level::None)
    exit.id = "vec/" + name_of(job_.forced_level) + (is_own ? "/own-exit" : "/exit");
  if (death) exit = explain(*death, exit, "when the process ended, after the last check");
  exit.incidental = !context_.selection.selects(exit.id);
  if (death || (exit.id == "build/exit" && !exit.incidental)) exit_result_ = exit;
}

Result Supervisor::explain(const Death& death, const Result& result, const Occasion& when) const {
  const Result explained = explain_death(death, result, when, context_.target);
  return job_.author == Author::User ? with_advice_for_own_code(explained, death) : explained;
}

std::string Supervisor::usual_fix(const Result& result) const {
  const Suite suite = job_.author == Author::User ? Suite::Custom : suite_of(result.id).value();
  const std::string blas = context_.blas_file.empty() ? "" : " (" + context_.blas_file + ')';
  return replace_all(replace_all(traits_of(suite).usual_fix, "{level}", result.level.name()), "{blas}", blas);
}

void Supervisor::record(Result& result, const Result& outcome) const {
  result.status = outcome.status;
  result.message = outcome.message;
  result.seconds = outcome.seconds;
  result.evidence = outcome.evidence;
  if (result.status == Status::Skip && context_.selection.insists_on(suite_of(result.id).name()) &&
      result.evidence.device_unusable) {
    result.status = Status::Fail;
    result.message = suite_of(result.id).name() + " is required: " + result.message;
    result.fix = "Run on a host whose device works, or drop --require.";
  }
  if (result.status == Status::Blocked) {
    const std::string usual = result.evidence.beyond_bridge ? remedy_beyond_bridge(context_.target)
                              : job_.author == Author::User ? usual_fix(result)
                                                            : "Run on a real CPU.";
    result.cause = result.fix = outcome.fix.empty() ? usual : outcome.fix;
  }
  // A thread that could not be had may be free again by the time that the worker looks.
  if (result.status == Status::Fail && lacked_threads(result.message)) result = blocked_by_machine(result);
  if (result.status != Status::Fail) return;
  const bool is_own = job_.author == Author::User;
  if (result.fix.empty()) result.fix = usual_fix(result);
  result.cause = is_own ? result.id.substr(0, result.id.find('.')) + result.message : result.fix;
}

void Supervisor::blame(Result& result, const Death& death, bool had_begun) {
  result = explain(death, result, had_begun ? Occasion::during_check() : Occasion("just before this check"));
  log_debug(result.id + ": " + result.message);
  Deaths& deaths = deaths_[result.level];
  ++(death.exit.ending == Ending::Hung ? deaths.hangs : deaths.crashes);
  deaths.last = result.id;
  for (auto& other : job_.checks) {
    if (other.status != Status::Planned || !any_glob_matches(other.relies_on, result.id)) continue;
    other = {.id = other.id,
             .status = Status::Blocked,
             .message = "relies on " + result.id + ", which " + death.exit.describe(),
             .level = other.level,
             .same_as = result.id};
  }
}

Results Supervisor::results() const {
  Results results;
  for (const auto& check : job_.checks) {
    Result& result = results.emplace_back(check);
    if (result.status != Status::Planned || context_.selection.list_only) continue;
    result.status = Status::Blocked;
    result.same_as = deaths_near(result).last;
    result.message =
        result.same_as.empty() ? "not run" : "not run: the worker kept dying, last in " + result.same_as;
    result.fix.clear();
    result.cause = result.message;
  }
  if (exit_result_) results.push_back(*exit_result_);
  return results;
}

}  // namespace vt
