#include "harness/supervisor/second_opinion.h"

#include "harness/model/error.h"
#include "harness/model/wording.h"
#include "harness/os/interrupt.h"
#include "harness/os/log.h"
#include "harness/os/machine.h"
#include "harness/supervisor/library_path.h"

namespace vt {
namespace {

const Strings kTuningVariables{"OMP_*", "GOMP_*", "KMP_*", "MKL_*", "ONEDNN_*", "DNNL_*", "GLIBC_TUNABLES"};
// A build must work with any number of threads.
const Strings kThreadCounts{"*_NUM_THREADS"};

struct Trial {
  std::string without;  // ends the sentence "it passes ..."
  std::string fix;
  Target target;
};

std::vector<Trial> library_path_trials(const Subject& subject, const std::optional<Runtime>& runtime) {
  const Strings files = files_from_library_path(subject, runtime);
  if (files.empty()) return {};
  const std::string variable = subject.target.library_path_variable();
  const std::string supplied = variable + ", which supplies " + first_few(files, 6);
  const std::string fix = "The cause is " + variable + ", not the build. Take " +
                          fs::path(files[0]).parent_path().string() +
                          " off it, or put the right library first.";
  std::vector<Trial> trials{{"without " + supplied, fix, subject.target},
                            {"with the build's own folder first on " + supplied, fix, subject.target}};
  trials[0].target.set_library_path({});
  // The build may need the variable for another library.
  Strings own_first = foreign_library_folders(subject);
  own_first.insert(own_first.begin(), subject.layout.library_folder);
  trials[1].target.set_library_path(own_first);
  return trials;
}

std::vector<Trial> variable_trials(const Subject& subject, const Results& results) {
  const bool met_illegal_instruction = std::any_of(results.begin(), results.end(), [](const Result& result) {
    return result.evidence.ending == Ending::IllegalInstruction;
  });
  std::vector<Trial> trials;
  for (const auto& name : environment_names()) {
    // A forced kernel may be one that this CPU lacks. Its wrong numbers would be wrong on other CPUs too.
    const bool is_suspect = is_kernel_override(name) ? met_illegal_instruction
                                                     : any_glob_matches(kTuningVariables, name) &&
                                                           !any_glob_matches(kThreadCounts, name);
    if (!is_suspect || subject.target.environment.contains(name)) continue;
    Trial& trial = trials.emplace_back(
        Trial{"without " + name + '=' + environment_variable(name),
              "The cause is " + name + ", not the build. Unset it, and run again.", subject.target});
    trial.target.environment[name] = std::nullopt;
  }
  return trials;
}

Results outcome_of(const Trial& trial, const Subject& subject,
                   const std::function<Results(const Subject&)>& run_again) try {
  log_debug("checking again " + trial.without);
  return run_again(subject.on(trial.target));
} catch (const Unverified& error) {
  throw_if_interrupted();
  return {{"build/load", Status::Blocked, error.what()}};
}

const Result* find_result(const Results& results, const std::string& id) {
  const auto found =
      std::find_if(results.begin(), results.end(), [&](const Result& result) { return result.id == id; });
  return found == results.end() ? nullptr : &*found;
}

bool is_bad(const Result* result) {
  return result != nullptr && (result->status == Status::Fail || result->status == Status::Blocked);
}

bool has_gone_away(const Result& failure, const Results& again) {
  const Result* second = find_result(again, failure.id);
  if (second != nullptr) return second->status == Status::Pass || second->status == Status::Warn;
  // Loading and exiting need not have a result when they go well.
  return (failure.id.ends_with("/load") || failure.id.ends_with("exit")) &&
         !is_bad(find_result(again, "build/load"));
}

std::string preload_advice(const Target& target) {
  const std::string preload = target.overrides.preload();
  return preload.empty()
             ? ""
             : preload + " puts its code in the place of the libraries' own. Rule that out first. ";
}

}  // namespace

void rule_out_environment(const Subject& subject, const std::optional<Runtime>& runtime,
                          const std::function<Results(const Subject&)>& run_again, Results& results) {
  std::vector<Result*> failures;
  for (auto& result : results) {
    if (result.status == Status::Fail && suite_of(result.id) != Suite::Audit) failures.push_back(&result);
  }
  if (failures.empty()) return;
  std::vector<Trial> trials = library_path_trials(subject, runtime);
  for (auto& trial : variable_trials(subject, results)) trials.push_back(std::move(trial));
  std::set<const Result*> unchanged_without_path;
  for (const auto& trial : trials) {
    if (failures.empty()) return;
    const Results again = outcome_of(trial, subject, run_again);
    std::erase_if(failures, [&](Result* failure) {
      const Result* second = find_result(again, failure->id);
      if (&trial == trials.data() && second != nullptr && second->message == failure->message)
        unchanged_without_path.insert(failure);
      if (!has_gone_away(*failure, again)) return false;
      failure->status = Status::Blocked;
      failure->message = "it passes " + trial.without + "\nAs things are: " + failure->message;
      failure->cause = failure->fix = trial.fix;
      return true;
    });
  }
  const std::string path_advice = library_path_advice(subject, runtime);
  for (Result* failure : failures)
    failure->fix = preload_advice(subject.target) +
                   (unchanged_without_path.contains(failure) ? "" : path_advice) + failure->fix;
}

}  // namespace vt
