#include "harness/reproducer/recorder.h"

#include "harness/protocol/channel.h"
#include "harness/reproducer/shrink.h"

namespace vt {
namespace {

constexpr const char* kNoCalls = "it is not found by calling operators; the rerun command shows it";
constexpr const char* kLikeARace =
    "The wrong numbers differ from run to run, as in a race. So this may need many runs to fail.";
constexpr const char* kNotAlone =
    "it does not fail when it runs alone, so it rests on an earlier check or on chance";
constexpr const char* kCaseLine = "\nthe case";

// What differs from what, in which case, but not the numbers.
std::string gist_of(const std::string& message) {
  const std::string first = first_line(message);
  return first.substr(0, first.rfind(" in ")) + between(message, kCaseLine, "\n");
}

}  // namespace

Reproducer Recorder::record(const Observation& failure) {
  // Loading is all that it takes.
  if (failure.id == "build/load") return {.ending = failure.ending()};
  if (failure.is_users_own) throw NoReproducer("it is a check of your own, whose source shows it already");
  if (subject_ == nullptr || suite_of(failure.id).is_one_of({Suite::CTest, Suite::Bench}))
    throw NoReproducer(kNoCalls);
  if (!failure.worker_id.empty()) return record_check(failure);
  if (failure.ending() && (failure.id.ends_with("/load") || failure.id.ends_with("/exit")))
    return record_start_and_end(failure);
  throw NoReproducer(kNoCalls);
}

// Inputs that repeat a few numbers make a short program, if the fault shows with them too. Saved results of
// another level or build are for the usual inputs.
Reproducer Recorder::record_check(const Observation& failure) {
  const bool has_saved_results = !failure.worker_environment.empty() ||
                                 subject_->target.environment.contains(channel::kTrustedResultsVariable);
  if (!failure.is<Wrong>() || !contains(failure.message, kCaseLine) || has_saved_results)
    return record_run(failure, /*with_repeating_inputs=*/false);
  try {
    Reproducer shorter = record_run(failure, /*with_repeating_inputs=*/true);
    if (record_run(failure, /*with_repeating_inputs=*/true).message != shorter.message)
      shorter.description = {kLikeARace};
    return shorter;
  } catch (const NoReproducer&) {
    return record_run(failure, /*with_repeating_inputs=*/false);
  }
}

Reproducer Recorder::record_run(const Observation& failure, bool with_repeating_inputs) {
  const TemporaryFolder folder(subject_->cache.scratch());
  const fs::path file = folder.path() / "recording";
  Command command = runs_.value().command_for(failure);
  if (with_repeating_inputs) command.environment[recording::kRepeatingVariable] = "1";
  command.environment[recording::kFileVariable] = file;
  Worker worker(command);
  const Target& target = subject_->target;
  if (worker.wait_until_ready(target.timeout(kLoadTimeout)))
    throw NoReproducer("the build did not load again");
  const auto death =
      worker.run({failure.worker_id}, [&](const std::string&) { return timeout_for(failure, target); });
  const auto& results = worker.events().results;
  if (!results.empty() && !has_fault(results[0])) throw NoReproducer(kNotAlone);
  const bool died = results.empty() && death.has_value();
  if (with_repeating_inputs &&
      (results.empty() || gist_of(results[0][0].message) != gist_of(failure.message)))
    throw NoReproducer(kNotAlone);
  const bool has_changed =
      failure.is<Wrong>() && !died && !with_repeating_inputs && results[0][0].message != failure.message;
  return {.recording = shrunk(read_recording(read_if_present(file)), died),
          .description = has_changed ? Strings{kLikeARace} : Strings(),
          .ending = died ? std::optional(death->exit.ending) : std::nullopt,
          .message = results.empty() ? "" : results[0][0].message};
}

Reproducer Recorder::record_start_and_end(const Observation& failure) {
  Worker worker(runs_.value().command_for(failure));
  const double timeout = subject_->target.timeout(kLoadTimeout);
  auto death = worker.wait_until_ready(timeout);
  if (!death) death = worker.run({}, [&](const std::string&) { return timeout; });
  if (!death) death = worker.wait_for_exit(timeout);
  if (!death) throw NoReproducer(kNotAlone);
  return {.ending = death->exit.ending};
}

}  // namespace vt
