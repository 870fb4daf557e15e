#include "suites/bench/contender.h"

#include <random>

#include "harness/model/error.h"
#include "harness/model/wording.h"
#include "harness/protocol/channel.h"
#include "harness/supervisor/library_path.h"
#include "harness/supervisor/supervisor.h"

namespace vt {

int threads_for(const std::string& kernel, const Host& host) {
  return kernel.ends_with("/threads") ? host.cores : 1;
}

Contender::Contender(const Subject& subject, const WorkerFiles& files, Role role, Strings tool)
    : subject_(subject),
      launcher_(subject, files, subject.installation.timer()),
      loader_(files.loader()),
      author_(files.has_own_checks() ? Author::User : Author::BuiltIn),
      role_(role),
      tool_(std::move(tool)) {}

double Contender::timeout(double usual) const {
  // Valgrind takes about forty times as long to load libtorch.
  constexpr double kPatienceWithTool = 10;
  return subject_.target.timeout(usual) * (tool_.empty() ? 1 : kPatienceWithTool);
}

void Contender::launch(Level forced_level) {
  stop();
  level_ = forced_level;
  Command command = role_ == Role::Calibrations
                        ? Command{.argv = {loader_, subject_.installation.timer()}, .channels = true}
                        : launcher_.command(level_, author_);
  command.argv.insert(command.argv.begin(), tool_.begin(), tool_.end());
  if (role_ == Role::Counted) {
    // A BLAS with a pool of its own does not follow libtorch's number of threads.
    for (const char* variable :
         {"OMP_NUM_THREADS", "MKL_NUM_THREADS", "OPENBLAS_NUM_THREADS", "BLIS_NUM_THREADS"})
      command.environment[variable] = "1";
  } else if (subject_.target.host.os != Os::Linux) {
    // The environment's size shifts the stack, and a fixed shift could favour one side in every round.
    // Linux adds a random shift itself.
    command.environment["VERIFY_TORCH_PADDING"] = std::string(std::random_device()() % 4096, 'x');
  }
  launched_ = Clock::now();
  worker_ = std::make_unique<Worker>(command);
}

void Contender::start(Level forced_level) {
  launch(forced_level);
  if (role_ != Role::Calibrations) wait_until_loaded();
}

void Contender::wait_until_loaded() {
  while (const auto death = worker_->wait_until_ready(timeout(kLoadTimeout))) {
    if (!launcher_.adapt_to(worker_->events())) {
      const Observation failure = launcher_.explain_failure(worker_->events(), *death);
      if (!failure.is_fault() || failure.obstacle != Obstacle::None || failure.id != "build/load")
        throw Unverified(failure.message);
      throw BrokenBuild(failure.message, library_path_advice(subject_, std::nullopt) + failure.fix);
    }
    launch(level_);
  }
  load_seconds_ = seconds_since(launched_);
  worker_->pause();
  launcher_.require_right_build(worker_->events().runtime);
  catalogue_ = worker_->events().catalogue;
  if (!build_.runtime) build_ = subject_.loaded_build(worker_->events().runtime);
}

std::optional<Timing> Contender::time(const std::string& kernel, int turn, int microseconds) {
  if (kernel == kLoadKernel) return Timing{load_seconds_};
  return measure(kernel, channel::kByTheClock, turn, microseconds);
}

std::optional<Timing> Contender::count(const std::string& kernel, const char* how) {
  return measure(kernel, how, 0, 0);
}

std::optional<Timing> Contender::measure(const std::string& kernel, const char* how, int turn,
                                         int microseconds) {
  if (failures.contains(kernel)) return std::nullopt;
  const bool counts = role_ == Role::Counted;
  const auto death =
      worker_->time(fmt::format("{} {} {} {} {}", how, threads_for(kernel, subject_.target.host), turn,
                                microseconds, kernel),
                    timeout(is_in_workload(kernel) ? kDeepCheckTimeout : kCheckTimeout));
  if (death) launcher_.require_fitting_bridge(worker_->events(), *death);
  const Timing timing = worker_->events().timing.value_or(Timing{});
  if (!death && timing.error.empty() && (counts || timing.fastest > 0)) return timing;
  Observation failure{"bench/" + kernel, kUnmet, (counts ? "" : "it threw: ") + timing.error,
                      "Run --suite smoke for details."};
  // Whether the case or the build is at fault is for the suite `custom` to say.
  if (!death && is_in_workload(kernel))
    failure = {failure.id, kConcern, "not timed, as it threw: " + first_line(timing.error),
               "Run --suite custom for details."};
  if (death)
    failure = explain_death(*death, failure, counts ? "while it was counted" : "while it was timed",
                            subject_.target);
  if (lacked_resources(timing.error)) failure.obstacle = Obstacle::Resources;
  if (role_ == Role::Calibrations) throw Unverified("the calibration failed: " + failure.message);
  failures[kernel] = failure;
  if (death) counts ? stop() : start(level_);
  return std::nullopt;
}

bool Contender::is_in_workload(const std::string& kernel) const {
  return std::any_of(catalogue_.begin(), catalogue_.end(),
                     [&](const CheckSpec& entry) { return entry.id == kernel && entry.is_of_case_file(); });
}

Strings Contender::kernels(const Selection& selection, Observations& skipped) const {
  const PlanFacts facts{subject_.target.host, build_.runtime.value().features, {}, {}};
  std::vector<CheckSpec> all = catalogue_;
  all.push_back({kLoadKernel});
  Strings ids;
  for (const auto& kernel : all) {
    if (!selection.selects("bench/" + kernel.id) ||
        (kernel.id.ends_with("/threads") && facts.host.cores == 1))
      continue;
    // A model runs on all cores.
    if (facts.host.cores > 1 && is_in_workload(kernel.id + "/threads")) continue;
    std::string reason;
    for (const auto& need : kernel.needs) reason += why_missing(need, facts);
    if (reason.empty()) {
      ids.push_back(kernel.id);
    } else {
      skipped.push_back({"bench/" + kernel.id, kSkipped, reason});
    }
  }
  return ids;
}

}  // namespace vt
