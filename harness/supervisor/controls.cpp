#include "harness/supervisor/controls.h"

#include "harness/model/error.h"
#include "harness/model/known_defects.h"
#include "harness/model/wording.h"
#include "harness/os/interrupt.h"
#include "harness/os/log.h"
#include "harness/os/machine.h"
#include "harness/supervisor/library_path.h"

namespace vt {
namespace {

// With this many, a fault that strikes one process in two passes for a variable's work once in 128 times.
constexpr int kConfirmations = 3;

struct Alteration {
  std::string words;  // ends the sentence "it passes ..."
  std::string fix;
  Target target;
};

std::vector<Alteration> library_path_alterations(const Subject& subject,
                                                 const std::optional<Runtime>& runtime) {
  const Strings files = files_from_library_path(subject, runtime);
  if (files.empty()) return {};
  const std::string variable = subject.target.library_path_variable();
  const std::string supplied = variable + ", which supplies " + first_few(files, 6);
  const std::string fix = "The cause is " + variable + ", not the build. Take " +
                          fs::path(files[0]).parent_path().string() +
                          " off it, or put the right library first.";
  std::vector<Alteration> changes{{"without " + supplied, fix, subject.target},
                                  {"with the build's own folder first on " + supplied, fix, subject.target}};
  changes[0].target.set_library_path({});
  // The build may need the variable for another library.
  Strings own_first = foreign_library_folders(subject);
  own_first.insert(own_first.begin(), subject.layout.library_folder);
  changes[1].target.set_library_path(own_first);
  return changes;
}

Alteration without_variables(const Strings& names, Target target) {
  StringMap variables;
  for (const auto& name : names) {
    variables[name] = environment_variable(name);
    target.environment[name] = std::nullopt;
    target.overrides.obeyed.erase(name);
  }
  return {"without " + as_assignments(variables),
          fmt::format("The cause is {}, not the build. Unset {}, and run again.", join(names, " with "),
                      names.size() == 1 ? "it" : "them"),
          target};
}

// Takes the faults that the change may explain out of `faults`.
void confirm(const Alteration& change, const Subject& subject, Observations& faults, Rounds& rounds) {
  if (faults.empty()) return;
  Observations gone = rounds.try_change(change.target, faults, filters_for(faults), change.words);
  // Whole runs, since a fault may rest on an earlier check.
  for (int i = 0; i < kConfirmations && !gone.empty(); ++i) {
    gone = rounds.try_change(change.target, gone, {}, change.words, change.fix);
    if (!gone.empty()) rounds.repeat(subject.target, {});
  }
  for (const auto& fault : gone)
    std::erase_if(faults, [&](const Observation& one) { return one.id == fault.id; });
}

// Every user of the environment gets such a variable, so the fault stays the package's.
void name_variables_of_package(const Target& target, const Observations& faults, Rounds& rounds) {
  for (const auto& setting : faults.empty() ? Assignments() : target.overrides.of_package) {
    Target without = target;
    without.environment[setting.name] = std::nullopt;
    const std::string words =
        fmt::format("without {}={}, which activating the environment sets", setting.name, setting.value);
    for (const auto& fault : rounds.try_change(without, faults, filters_for(faults), words)) {
      rounds.observations.push_back({fault.id, Remark{}, "it passes " + words,
                                     "Take that variable out of " + setting.source +
                                         ", or use a package that leaves it alone. Otherwise: "});
    }
  }
}

Observations run_or_give_up(const RunAgain& run, const Subject& subject, const Strings& filters) try {
  return run(subject, filters);
} catch (const Unverified& error) {
  throw_if_interrupted();
  return {{"build/load", kPrevented, error.what()}};
}

// What the control run saw of the check that had this fault.
Observation same_check_in(const Observations& again, const Observation& fault, const std::string& version) {
  Observations seen;
  std::copy_if(again.begin(), again.end(), std::back_inserter(seen),
               [&](const Observation& one) { return one.id == fault.id; });
  for (const auto& one : seen) {
    const KnownFault* known = one.is_fault() ? find_known_fault(one, version) : nullptr;
    if (one.is<NotRun>() || (one.is_fault() && (known == nullptr || !known->excuses(one)))) return one;
  }
  const auto did_not_load = [](const Observation& one) {
    return one.id == "build/load" && (one.is_fault() || one.is<NotRun>());
  };
  // Loading and exiting need not leave an observation when they go well.
  const bool has_run = !seen.empty() || ((fault.id.ends_with("/load") || fault.id.ends_with("exit")) &&
                                         std::none_of(again.begin(), again.end(), did_not_load));
  return {fault.id, has_run ? kRight : kPrevented};
}

}  // namespace

void Rounds::repeat(const Target& target, const Strings& filters) {
  log_debug("checking again as before");
  const Round round{++count_};
  for (auto& one : run_or_give_up(run_, subject_.on(target), filters)) {
    one.round = round;
    observations.push_back(std::move(one));
  }
}

Observations Rounds::try_change(const Target& target, const Observations& faults, const Strings& filters,
                                const std::string& change, const std::string& fix) {
  log_debug("checking again " + change);
  const Round round{++count_, change};
  const Observations again = run_or_give_up(run_, subject_.on(target), filters);
  Observations gone;
  for (const auto& fault : faults) {
    Observation seen = same_check_in(again, fault, source_version_);
    if (seen.is<Right>()) gone.push_back(fault);
    if (seen.is<Right>() && fix.empty()) continue;
    seen.fix = fix;
    seen.round = round;
    observations.push_back(std::move(seen));
  }
  return gone;
}

bool Rounds::showed_the_same(const Observation& fault, const std::string& change) const {
  return std::any_of(observations.begin(), observations.end(), [&](const Observation& one) {
    return one.id == fault.id && one.round.change == change && one.message == fault.message;
  });
}

Strings filters_for(const Observations& faults) {
  std::set<std::string> filters;
  for (const auto& fault : faults) filters.insert(fault.comes_with.empty() ? fault.id : fault.comes_with);
  // Matching each check against very many would cost more than running them all.
  constexpr std::size_t kMostFilters = 50;
  return filters.size() > kMostFilters ? Strings() : Strings(filters.begin(), filters.end());
}

void control_for_environment(const Subject& subject, const std::optional<Runtime>& runtime,
                             const Observations& faults, Rounds& rounds) {
  const Target& target = subject.target;
  const std::vector<Alteration> of_path = library_path_alterations(subject, runtime);
  Observations left = faults;
  for (const auto& change : of_path) confirm(change, subject, left, rounds);

  Strings suspects = environment_names();
  std::erase_if(suspects, [&](const std::string& name) {
    return !is_tuning_variable(name) || target.environment.contains(name);
  });
  // One run clears them all of suspicion, as it mostly does.
  const Alteration without_all = without_variables(suspects, target);
  Observations narrowed = left;
  if (suspects.size() > 1 && !left.empty())
    narrowed = rounds.try_change(without_all.target, left, filters_for(left), without_all.words);
  for (const auto& name : suspects) confirm(without_variables({name}, target), subject, narrowed, rounds);
  if (suspects.size() > 1) confirm(without_all, subject, narrowed, rounds);

  name_variables_of_package(target, left, rounds);

  std::string advice = target.overrides.preload();
  if (!advice.empty()) advice += " puts its code in the place of the libraries' own. Rule that out first. ";
  for (const auto& fault : left) {
    // Where the build does not even load without the variable, no control run can clear it.
    const bool suspects_path = !of_path.empty() && !rounds.showed_the_same(fault, of_path[0].words);
    const std::string fix = advice + (suspects_path ? library_path_advice(subject, runtime) : "");
    if (!fix.empty()) rounds.observations.push_back({.id = fault.id, .outcome = Remark{}, .fix = fix});
  }
}

}  // namespace vt
