#include "suites/bench/contender.h"

#include <random>

#include "harness/model/error.h"
#include "harness/os/run.h"
#include "harness/supervisor/library_path.h"
#include "harness/supervisor/supervisor.h"

namespace vt {

int threads_for(const std::string& kernel, const Host& host) {
  return kernel.ends_with("/threads") ? host.cores : 1;
}

Contender::Contender(const Subject& subject, const WorkerFiles& files, Times times)
    : subject_(subject),
      launcher_(subject, files, subject.installation.timer()),
      loader_(files.loader()),
      author_(files.has_own_checks() ? Author::User : Author::BuiltIn),
      calibrates_(times == Times::Calibrations) {}

void Contender::launch() {
  Command command = calibrates_ ? Command{.argv = {loader_, subject_.installation.timer()}, .channels = true}
                                : launcher_.command(level_, author_);
  // The environment's size shifts the stack, and a fixed shift could favour one side in every round.
  command.environment["VERIFY_TORCH_PADDING"] = std::string(std::random_device()() % 4096, 'x');
  worker_ = std::make_unique<Worker>(command);
}

void Contender::start(Level forced_level) {
  level_ = forced_level;
  worker_.reset();
  const auto began = Clock::now();
  launch();
  if (calibrates_) return;
  wait_until_loaded();
  load_seconds_ = seconds_since(began);
  worker_->pause();
  launcher_.require_right_build(worker_->events().runtime);
  catalogue_ = worker_->events().catalogue;
  if (!build_.runtime) build_ = subject_.loaded_build(worker_->events().runtime);
}

void Contender::wait_until_loaded() {
  while (const auto death = worker_->wait_until_ready(subject_.target.timeout(kLoadTimeout))) {
    if (!launcher_.adapt_to(worker_->events())) {
      const Result failure = launcher_.explain_failure(worker_->events(), *death);
      if (failure.status != Status::Fail || failure.id != "build/load") throw Unverified(failure.message);
      throw BrokenBuild(failure.message, library_path_advice(subject_, std::nullopt) + failure.fix);
    }
    launch();
  }
}

std::optional<Timing> Contender::time(const std::string& kernel, int turn) {
  if (failures.contains(kernel)) return std::nullopt;
  if (kernel == kLoadKernel) return Timing{load_seconds_};
  const std::string request =
      join({std::to_string(threads_for(kernel, subject_.target.host)), std::to_string(turn), kernel}, " ");
  const auto death = worker_->time(request, subject_.target.timeout(kCheckTimeout));
  const Timing timing = worker_->events().timing.value_or(Timing{});
  if (!death && timing.error.empty() && timing.fastest > 0) return timing;
  Result failure{"bench/" + kernel, Status::Fail, "it threw: " + timing.error,
                 "Run --suite smoke for details."};
  if (death) failure = explain_death(*death, failure, "while it was timed", subject_.target);
  if (lacked_resources(timing.error)) failure = blocked_by_machine(failure);
  if (calibrates_) throw Unverified("the calibration failed: " + failure.message);
  failures[kernel] = failure;
  if (death) start(level_);
  return std::nullopt;
}

Strings Contender::kernels(const Selection& selection, Results& skipped) const {
  const PlanFacts facts{subject_.target.host, build_.runtime.value().features, {}, {}};
  std::vector<CheckSpec> all = catalogue_;
  all.push_back({kLoadKernel});
  Strings ids;
  for (const auto& kernel : all) {
    if (!selection.selects("bench/" + kernel.id) ||
        (kernel.id.ends_with("/threads") && facts.host.cores == 1))
      continue;
    std::string reason;
    for (const auto& need : kernel.needs) reason += why_missing(need, facts);
    if (reason.empty()) {
      ids.push_back(kernel.id);
    } else {
      skipped.push_back({"bench/" + kernel.id, Status::Skip, reason});
    }
  }
  return ids;
}

}  // namespace vt
