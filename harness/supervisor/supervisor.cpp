#include "harness/supervisor/supervisor.h"

#include "harness/os/log.h"
#include "harness/os/run.h"
#include "harness/supervisor/evidence.h"
#include "harness/supervisor/own_checks.h"

namespace vt {
namespace {

// After this many, a single cause is breaking every check, and more tries would only cost time.
constexpr int kMostCrashes = 25;
constexpr int kMostHangs = 4;

}  // namespace

double timeout_for(const Observation& check, const Target& target) {
  const OrOther<Suite> suite = suite_of(check.id);
  if (suite.is_one_of({Suite::Mps, Suite::Cuda})) return target.timeout(kDeviceCheckTimeout);
  return target.timeout(suite == Suite::Deep || check.is_of_case_file ? kDeepCheckTimeout : kCheckTimeout);
}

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

Supervisor::Deaths Supervisor::deaths_near(const Observation& observation) const {
  const auto found = deaths_.find(observation.level);
  return found == deaths_.end() ? Deaths() : found->second;
}

bool Supervisor::is_pending(const Observation& check) const {
  const Deaths deaths = deaths_near(check);
  return !seen_.contains(check.id) && deaths.crashes < kMostCrashes && deaths.hangs < kMostHangs;
}

bool Supervisor::start_worker() {
  worker_ = std::make_unique<Worker>(context_.launcher.command(job_.forced_level, job_.author));
  if (const auto death = worker_->wait_until_ready(context_.target.timeout(kLoadTimeout))) {
    failed_start_ = explain(*death, {}, "as it started").message;
    return false;
  }
  context_.launcher.require_right_build(worker_->events().runtime);
  return true;
}

void Supervisor::run_pending() {
  std::map<std::string, const Observation*> pending;
  Strings ids;
  for (const auto& check : job_.checks) {
    if (!is_pending(check)) continue;
    pending[check.worker_id] = &check;
    ids.push_back(check.worker_id);
  }
  auto death = worker_->run(ids, [&](const std::string& id) {
    return timeout_for(id.empty() ? Observation() : *pending.at(id), context_.target);
  });
  const EventStream& events = worker_->events();
  const auto check_at = [&](std::size_t place) -> const Observation& {
    return *pending.at(events.order()[place]);
  };
  for (std::size_t i = 0; i < events.results.size(); ++i) {
    for (const auto& seen : events.results[i]) seen_[check_at(i).id].push_back(completed(check_at(i), seen));
  }
  last_runtime = events.runtime;
  if (events.is_spent)
    return note_loss_of_worker(check_at(events.results.size() - 1), false, "left the device unusable");
  if (death && events.results.size() < ids.size())
    return note_death(check_at(events.results.size()), *death, events.running);

  // One orderly exit is enough to try the static destructors.
  if (!death && job_.forced_level == Level::None)
    death = worker_->wait_for_exit(context_.target.timeout(kCheckTimeout));
  const bool is_own = job_.author == Author::User;
  Observation exit{
      .id = is_own ? "custom/exit" : "build/exit", .level = job_.forced_level, .is_users_own = is_own};
  if (job_.forced_level != Level::None)
    exit.id = "vec/" + name_of(job_.forced_level) + (is_own ? "/own-exit" : "/exit");
  if (death) exit = explain(*death, exit, "when the process ended, after the last check");
  exit.incidental = !context_.selection.selects(exit.id);
  if (death || (exit.id == "build/exit" && !exit.incidental)) exit_ = exit;
}

Observation Supervisor::explain(const Death& death, const Observation& observation,
                                const Occasion& when) const {
  const Observation explained = explain_death(death, observation, when, context_.target);
  return job_.author == Author::User ? with_advice_for_own_code(explained, death) : explained;
}

std::string Supervisor::usual_fix(const Observation& observation) const {
  const Suite suite = job_.author == Author::User   ? Suite::Custom
                      : observation.is_of_case_file ? Suite::Ops
                                                    : suite_of(observation.id).value();
  const std::string blas = context_.blas_file.empty() ? "" : " (" + context_.blas_file + ')';
  std::string fix = traits_of(suite).usual_fix;
  if (suite == Suite::Ops && std::any_of(observation.relies_on.begin(), observation.relies_on.end(),
                                         [](const std::string& other) { return other.starts_with("blas/"); }))
    fix.insert(0, "This check calls the BLAS or LAPACK in use{blas}, so try another one first. ");
  return replace_all(replace_all(fix, "{level}", observation.level.name()), "{blas}", blas);
}

// The planned check, with what the worker saw of it.
Observation Supervisor::completed(Observation check, const Observation& seen) const {
  check.outcome = seen.outcome;
  check.message = seen.message;
  check.seconds = seen.seconds;
  check.checksums = seen.checksums;
  check.drift = seen.drift;
  // A thread that could not be had may be free again by the time that the worker looks.
  check.obstacle = seen.is_fault() && lacked_threads(seen.message) ? Obstacle::Resources : seen.obstacle;
  if (seen.is<Threw>()) log_debug(check.id + ": " + first_line(seen.message));
  if (seen.is(NotRun::Why::Prevented) && check.is_of_case_file && seen.as<NotRun>()->lacking.empty()) {
    check.cause = check.message;
    check.fix = "Correct that line, or delete it. The manual's cases.md has the notation.";
  } else if (seen.is(NotRun::Why::Prevented)) {
    check.cause = check.fix = seen.as<NotRun>()->lacking == kFittingBridge
                                  ? remedy_beyond_bridge(context_.target)
                                  : usual_fix(check);
  } else if (seen.is_fault()) {
    if (check.fix.empty()) check.fix = usual_fix(check);
    if (check.is_users_own) check.cause = check.id.substr(0, check.id.find('.')) + check.message;
  } else {
    check.fix.clear();
  }
  return check;
}

void Supervisor::note_death(const Observation& check, const Death& death, bool had_begun) {
  const Observation& died = seen_[check.id].emplace_back(
      explain(death, check, had_begun ? Occasion::during_check() : Occasion("just before this check")));
  log_debug(died.id + ": " + died.message);
  note_loss_of_worker(check, death.exit.ending == Ending::Hung, death.exit.describe());
}

void Supervisor::note_loss_of_worker(const Observation& check, bool has_hung,
                                     const std::string& what_it_did) {
  Deaths& deaths = deaths_[check.level];
  ++(has_hung ? deaths.hangs : deaths.crashes);
  deaths.last = check.id;
  for (const auto& other : job_.checks) {
    if (seen_.contains(other.id) || !any_glob_matches(other.relies_on, check.id)) continue;
    seen_[other.id].push_back({.id = other.id,
                               .outcome = kPrevented,
                               .message = "relies on " + check.id + ", which " + what_it_did,
                               .level = other.level,
                               .same_as = check.id,
                               .relies_on = other.relies_on});
  }
}

Observations Supervisor::observations() const {
  if (context_.selection.list_only) return job_.checks;
  Observations all;
  for (const auto& check : job_.checks) {
    if (const auto seen = seen_.find(check.id); seen != seen_.end()) {
      append(all, seen->second);
      continue;
    }
    const std::string last = deaths_near(check).last;
    const std::string message = !failed_start_.empty() ? "not run: a new worker " + failed_start_
                                : last.empty()         ? "not run"
                                                       : "not run: the worker kept dying, last in " + last;
    all.push_back({.id = check.id,
                   .outcome = kPrevented,
                   .message = message,
                   .level = check.level,
                   .same_as = failed_start_.empty() ? last : "",
                   .cause = message});
  }
  if (exit_) all.push_back(*exit_);
  return all;
}

}  // namespace vt
