#include "harness/app/smoke.h"

#include <list>

#include "harness/model/error.h"
#include "harness/os/log.h"
#include "harness/supervisor/own_checks.h"
#include "harness/supervisor/second_opinion.h"
#include "harness/supervisor/supervisor.h"
#include "suites/build/build_rules.h"
#include "suites/build/consumer.h"
#include "suites/build/self_contained.h"

namespace vt {
namespace {

class SmokeRun {
 public:
  SmokeRun(const Subject& subject, const WorkerFiles& files, Results& results)
      : subject_(subject),
        request_(subject.request),
        files_(files),
        launcher_(subject, files),
        results_(results) {}

  void run(const Expectations& expectations) {
    if (const auto failure = load()) {
      results_.push_back(*failure);
      append(results_, blocked_by_load(request_));
      return;
    }
    Runtime runtime = workers_.at("")->events().runtime;
    if (launcher_.lacks_cuda_libraries()) runtime.features.insert("cuda-unloadable");
    subject_.note_runtime(runtime);
    facts_.host = subject_.target.host;
    facts_.features = runtime.features;
    facts_.catalogue = workers_.at("")->events().catalogue;
    if (files_.has_own_checks()) load_own_checks();
    std::set<std::string> ids;
    for (const auto& check : facts_.catalogue) {
      if (!ids.insert(check.id).second) throw Unverified("two checks have the id " + check.id);
    }
    execute(make_plan(facts_, request_));
    mark_failures_at_forced_levels(results_, facts_.host, runtime.dispatch);

    const Target& target = subject_.target;
    Results rules = judge_loaded_build({target.host, subject_.build, facts_.dispatch_when_forced,
                                        expectations, target.overrides_obeyed, target.overrides_dropped});
    rules.insert(rules.begin(),
                 judged("build/load", launcher_.notes(), Status::Warn,
                        "This is the host's doing, not the build's.", subject_.layout.cpu_library));
    if (request_.selects(kSelfContained)) rules.push_back(judge_origin_of_libraries());
    for (auto& result : rules) {
      if (request_.list && !result.advisory) result = {result.id, Status::Planned};
      if (request_.selects(result.id) || result.advisory) results_.push_back(std::move(result));
    }
    if (request_.list && request_.selects("build/exit")) results_.push_back({"build/exit", Status::Planned});
  }

 private:
  // The workers load side by side, and then wait for the plan, which needs all that they say.
  std::optional<Result> load() {
    Strings levels = levels_to_force(subject_.target.host, request_);
    levels.insert(levels.begin(), "");
    const double timeout = subject_.target.timeout(request_, kLoadTimeout);
    const std::string best = best_level(subject_.target.host);
    for (std::size_t next = 0; next < levels.size();) {
      const std::string level = levels[next];
      start(level);
      // The best level gets a worker of its own only if libtorch turns out to choose another.
      for (std::size_t i = next + 1; i < levels.size() && subject_.jobs() > 1; ++i) {
        if (levels[i] != best || !level.empty()) start(levels[i]);
      }
      const auto death = workers_[level]->wait_until_ready(timeout);
      const EventStream& events = workers_[level]->events();
      if (death && level.empty()) {
        if (!launcher_.adapt_to(events)) return launcher_.explain_failure(events, *death);
        workers_.clear();
        continue;
      }
      if (death) {
        results_.push_back(explain_death(*death, {.id = "vec/" + level + "/load", .isa = level},
                                         "while libtorch was loading at this level", subject_.target));
        workers_.erase(level);
      } else {
        launcher_.require_right_build(events.runtime);
        const std::string& used = events.runtime.dispatch;
        if (!level.empty()) {
          note_forced_level(level, used);
        } else if (best == (used == "default" ? lowest_level(subject_.target.host) : used) &&
                   std::erase(levels, best) > 0) {
          facts_.shared_level = best;
          facts_.dispatch_when_forced[best] = used;
        }
      }
      ++next;
    }
    log_debug("the build is loaded");
    return std::nullopt;
  }

  void load_own_checks() {
    own_worker_ = std::make_unique<Worker>(launcher_.command("", Author::User));
    const EventStream& events = own_worker_->events();
    if (const auto death = own_worker_->wait_until_ready(subject_.target.timeout(request_, kLoadTimeout))) {
      results_.push_back(explain_own_load_failure(events.load_error, *death, subject_.target));
      return;
    }
    if (!events.catalogue_is_whole) {
      throw Unverified("your own checks are too many, or their ids too long: only " +
                       std::to_string(events.catalogue.size()) +
                       " could be listed. Split them over several runs");
    }
    const auto own = own_checks_in(events.catalogue, facts_.catalogue);
    facts_.catalogue.insert(facts_.catalogue.end(), own.begin(), own.end());
    if (const auto unused = unused_own_code(request_, own, events.needs_without_a_test))
      results_.push_back(*unused);
  }

  void start(const std::string& level) {
    if (!workers_[level])
      workers_[level] = std::make_unique<Worker>(launcher_.command(level, Author::BuiltIn));
  }

  void note_forced_level(const std::string& level, const std::string& used) {
    facts_.dispatch_when_forced[level] = used;
    if (level != lowest_level(subject_.target.host) || used == "default") return;
    // Every build has the lowest level, so a pass here would be another level's.
    results_.push_back(
        {.id = "vec/" + level + "/load",
         .status = Status::Fail,
         .message = "with ATEN_CPU_CAPABILITY=default, libtorch still uses its " + used + " kernels",
         .fix = "Dispatch is fixed at one level, so the build will not run on a CPU without it. Rebuild from "
                "unpatched sources.",
         .isa = level});
    workers_.erase(level);
  }

  void execute(Plan plan) {
    append(results_, std::move(plan.settled));
    std::list<Supervisor> supervisors;
    std::vector<std::function<void()>> tasks;
    for (auto& job : plan.jobs) {
      const auto worker = workers_.find(job.level);
      if (worker == workers_.end()) continue;
      std::unique_ptr<Worker> ready;
      if (job.author == Author::BuiltIn) ready = std::move(worker->second);
      if (job.author == Author::User && job.level.empty()) ready = std::move(own_worker_);
      Supervisor& supervisor =
          supervisors.emplace_back(subject_, launcher_, std::move(job), std::move(ready));
      tasks.emplace_back([&supervisor] { supervisor.run(); });
    }
    workers_.clear();
    own_worker_.reset();

    std::list<Result> outside;
    for (const auto& checks : {python_checks(subject_), cxx_consumer_checks(subject_)}) {
      for (const auto& check : checks) {
        if (!request_.selects(check.id)) continue;
        Result& slot = outside.emplace_back(Result{
            check.id, request_.list ? Status::Planned : Status::Blocked, request_.list ? "" : "not run"});
        tasks.emplace_back([&slot, check] {
          const auto start = Clock::now();
          slot = check.run();
          slot.seconds = seconds_since(start);
        });
      }
    }
    if (request_.list) tasks.clear();
    const Progress progress("checking");
    run_in_parallel(tasks, subject_.jobs(), [&] {
      for (const auto& supervisor : supervisors) append(results_, supervisor.results());
      results_.insert(results_.end(), outside.begin(), outside.end());
    });
    note_late_libraries(supervisors.front().last_runtime);
  }

  [[nodiscard]] Result judge_origin_of_libraries() const {
    if (!request_.sysroot.empty())
      return {kSelfContained, Status::Skip, "--sysroot supplies its other libraries"};
    return judge_borrowing(find_borrowing(subject_.layout, subject_.build.runtime.value().loaded));
  }

  void note_late_libraries(const std::optional<Runtime>& last) {
    if (!last || !subject_.build.runtime) return;
    launcher_.require_right_build(*last);
    subject_.build.runtime->loaded = last->loaded;
    subject_.build.runtime->openmp_runtimes = last->openmp_runtimes;
  }

  const Subject& subject_;
  const Request& request_;
  const WorkerFiles& files_;
  Launcher launcher_;
  Results& results_;
  PlanFacts facts_;
  std::map<std::string, std::unique_ptr<Worker>> workers_;  // by forced level
  std::unique_ptr<Worker> own_worker_;
};

}  // namespace

void run_smoke(const Subject& subject, const WorkerFiles& files, const Expectations& expectations,
               Results& results) {
  subject.cache.scratch();  // made before several threads want it
  SmokeRun(subject, files, results).run(expectations);
  const auto run_again = [&](const Subject& changed) {
    Results again;
    SmokeRun(changed, files, again).run(expectations);
    return again;
  };
  if (!subject.request.list || !subject.build.runtime) rule_out_environment(subject, run_again, results);
}

Results blocked_by_load(const Request& request) {
  Results results;
  for (const auto& suite : kSmokeSuites) {
    if (suite == "build" || !request.wants(suite)) continue;
    results.push_back({.id = suite + "/*",
                       .status = Status::Blocked,
                       .message = "the build did not load",
                       .same_as = "build/load"});
  }
  return results;
}

}  // namespace vt
