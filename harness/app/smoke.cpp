#include "harness/app/smoke.h"

#include "harness/os/log.h"
#include "harness/os/run.h"
#include "harness/supervisor/second_opinion.h"
#include "harness/supervisor/worker_pool.h"
#include "suites/build/build_rules.h"
#include "suites/build/consumer.h"
#include "suites/build/self_contained.h"
#include "suites/ops/levels.h"
#include "suites/ops/operators.h"

namespace vt {
namespace {

class SmokeRun {
 public:
  SmokeRun(const Subject& subject, const WorkerFiles& files, const Request& request, Report& report)
      : subject_(subject),
        files_(files),
        request_(request),
        selection_(request.selection),
        pool_(subject, files),
        build_(report.torch),
        results_(report.checks) {}

  void run(const Expectations& expectations) {
    if (!pool_.load(selection_, results_)) return append(results_, blocked_by_load(selection_));
    build_ = subject_.loaded_build(pool_.runtime());
    if (const auto& own_code = pool_.own_code()) {
      if (const auto unused = unused_own_code(selection_, request_.worker.own_checks, *own_code))
        results_.push_back(*unused);
    }
    execute(make_plan(pool_.facts(), selection_));
    compare_levels(subject_, files_, results_);
    mark_failures_at_forced_levels(results_, subject_.target.host, pool_.runtime().dispatch);
    judge_build(expectations);
  }

 private:
  void execute(Plan plan) {
    append(results_, std::move(plan.settled));
    const JobContext context{subject_.target, pool_.launcher(), selection_,
                             value_or_empty(build_.runtime.value().providers, "sgemm_")};
    std::list<Supervisor> supervisors = pool_.hand_over(std::move(plan.jobs), context);
    std::vector<std::function<void()>> tasks;
    for (auto& supervisor : supervisors) tasks.emplace_back([&supervisor] { supervisor.run(); });

    std::list<Results> outside;
    for (const auto& groups : {python_checks(subject_, build_, selection_, request_.build.python),
                               cxx_consumer_checks(subject_, build_, selection_)}) {
      for (const auto& group : groups) {
        Results& slot = outside.emplace_back();
        for (const auto& id : group.ids)
          slot.push_back(selection_.list_only ? Result{id, Status::Planned}
                                              : Result{id, Status::Blocked, "not run"});
        tasks.emplace_back([&slot, group] {
          const auto start = Clock::now();
          slot = group.run();
          slot[0].seconds = seconds_since(start);
        });
      }
    }
    if (selection_.list_only) tasks.clear();
    const Progress progress("checking");
    run_in_parallel(tasks, subject_.target.jobs(), [&] {
      for (const auto& supervisor : supervisors) append(results_, supervisor.results());
      for (const auto& group : outside) append(results_, group);
    });
    note_late_libraries(supervisors.front().last_runtime);
  }

  // MKL loads its kernels on first use.
  void note_late_libraries(const std::optional<Runtime>& last) {
    if (!last || !build_.runtime) return;
    pool_.launcher().require_right_build(*last);
    build_.runtime->loaded = last->loaded;
    build_.runtime->openmp_runtimes = last->openmp_runtimes;
  }

  [[nodiscard]] Result judge_load() const {
    const Layout& layout = subject_.layout;
    Strings findings = pool_.launcher().notes();
    std::string fix = "This machine is the cause, not the build.";
    // No other library needs it, so all else works without it.
    if (layout.front_library.empty()) {
      const std::string front = replace_all(layout.cpu_library.filename(), "torch_cpu", "torch");
      findings.insert(findings.begin(),
                      layout.library_folder.string() + " has no " + front + ", which programs link with");
      fix = "Ship " + front + " too.";
    }
    return judged("build/load", findings, Status::Warn, fix, layout.cpu_library);
  }

  void judge_build(const Expectations& expectations) {
    const Target& target = subject_.target;
    Results rules{judge_load()};
    append(rules, judge_loaded_build({target.host, build_, pool_.facts().dispatch_when_forced, expectations,
                                      target.overrides}));
    if (!target.options.sysroot.empty()) {
      rules.push_back({kSelfContained, Status::Skip, "--sysroot supplies its other libraries"});
    } else if (selection_.selects(kSelfContained)) {
      rules.push_back(judge_borrowing(find_borrowing(subject_.layout, build_.runtime.value().loaded)));
    }
    if (selection_.list_only) rules.push_back({"build/exit"});
    for (auto& result : rules) {
      if (selection_.list_only && !result.advisory) result = {result.id, Status::Planned};
      if (selection_.selects(result.id) || result.advisory) results_.push_back(std::move(result));
    }
  }

  const Subject& subject_;
  const WorkerFiles& files_;
  const Request& request_;
  const Selection& selection_;
  WorkerPool pool_;
  Build& build_;
  Results& results_;
};

}  // namespace

void run_smoke(const Subject& subject, const WorkerFiles& files, const Request& request,
               const Expectations& expectations, Report& report) {
  subject.cache.scratch();  // made before several threads want it
  SmokeRun(subject, files, request, report).run(expectations);
  if (report.torch.runtime) report.operators = count_operators(report.checks, *report.torch.runtime);
  const auto run_again = [&](const Subject& changed) {
    Report again;
    SmokeRun(changed, files, request, again).run(expectations);
    return again.checks;
  };
  if (!request.selection.list_only || !report.torch.runtime)
    rule_out_environment(subject, report.torch.runtime, run_again, report.checks);
}

Results blocked_by_load(const Selection& selection) {
  Results results;
  for (const Suite suite : selection.suites) {
    if (!runs_in_worker(suite) || suite == Suite::Custom) continue;
    results.push_back({.id = name_of(suite) + "/*",
                       .status = Status::Blocked,
                       .message = "the build did not load",
                       .same_as = "build/load"});
  }
  return results;
}

}  // namespace vt
