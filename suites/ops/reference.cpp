#include "suites/ops/reference.h"

#include "harness/model/error.h"
#include "harness/model/wording.h"
#include "harness/os/machine.h"
#include "harness/protocol/channel.h"
#include "harness/protocol/test_names.h"
#include "probes/host/host.h"
#include "suites/ops/operators.h"

namespace vt {
namespace {

bool is_chosen_at_any_level(const std::string& worker_id, const Selection& selection) {
  if (selection.selects("build/reference") && !selection.may_select_below("ops") &&
      !selection.may_select_below("custom"))
    return true;
  const Strings& levels = names_of(Level::None);
  return std::any_of(levels.begin(), levels.end(), [&](const std::string& level) {
    return selection.selects(std::string(worker_id).insert(worker_id.find('/'), '/' + level));
  });
}

// Our own cases take its plainest kernels. The user wants to know the drift from those that it would choose.
Strings checks_of_reference(const Target& target, const Selection& selection) {
  const Host& host = target.host;
  const bool wants_cases = target.has_cases() && selection.may_select_below("custom");
  Strings filters;
  if (!wants_cases || selection.may_select_below("ops"))
    filters.push_back("ops/" + name_of(lowest_level(host)));
  if (wants_cases)
    filters.push_back("custom/" + name_of(host.arch == Arch::X86_64 ? best_level(host) : lowest_level(host)));
  return filters;
}

// Takes away the results of each operator that fails in the reference itself.
Observation sort_out(const Observations& ran, const fs::path& folder, const Build& build,
                     const Selection& selection) {
  Strings unusable;
  std::set<fs::path> saved;
  for (const auto& observation : ran) {
    if (observation.id.ends_with("/load") && observation.is_fault())
      throw Unverified(first_line(observation.message));
    const std::string& id = observation.worker_id;
    if (id.empty() || !is_chosen_at_any_level(id, selection)) continue;
    const fs::path file = *saved.insert(folder / channel::results_file_name(id)).first;
    const std::string name = id.substr(id.find('/') + 1);
    // Beside a case that cannot run, the user's others still have their results.
    const bool is_prevented =
        observation.is(NotRun::Why::Prevented) && !(observation.is_of_case_file && is_file(file));
    if (!observation.is_fault() && !is_prevented) continue;
    if (!is_one_of(name, unusable)) unusable.push_back(name);
    fs::remove(file);
  }
  const auto saved_count = std::count_if(saved.begin(), saved.end(), is_file);
  if (saved_count == 0)
    throw Unverified("it gave no result for any chosen operator" +
                     (unusable.empty() ? "" : ": it fails in " + first_few(unusable)));
  Observation observation{
      .id = "build/reference",
      .message = fmt::format("the reference has results for {}: {} in {}", count_of(saved_count, "operator"),
                             trim("libtorch " + build.version), build.path),
      .incidental = true};
  if (unusable.empty()) return observation;
  observation.outcome = kConcern;
  observation.message +=
      ". These fail in the reference itself, and are not compared with it: " + first_few(unusable, 10);
  observation.fix = "Verify the reference with --torch, or choose another.";
  return observation;
}

std::string compare_versions_in_words(const std::string& reference, const std::string& own) {
  if (reference == own) return "both builds are " + trim("libtorch " + own);
  const auto named = [](const std::string& version) {
    return version.empty() ? "of an unknown version" : version;
  };
  return fmt::format(
      "the reference is {} and this build is {}, so PyTorch itself may have changed this result",
      named(reference), named(own));
}

}  // namespace

Target trusting_reference(const std::string& path, const Subject& subject, const WorkerFiles& files,
                          const Selection& selection, Observations& observations) try {
  Build build{.path = choose_source({.torch = path}).path};
  const BuildFiles found = find_build(build.path, subject.cache);
  if (same_file(found.layout.cpu_library, subject.layout.cpu_library) &&
      same_file(found.layout.library_folder, subject.layout.library_folder))
    throw Unverified("it is the build under test");
  Host machine =
      subject.target.foreign || !subject.target.prefix.empty() ? this_machine() : subject.target.host;
  if (machine.os == Os::Windows) machine.wine = subject.target.host.wine;
  read_build(build, found.layout, machine);
  // It runs as it would by itself: natively if it can, whatever CPU the build under test is given.
  RunOptions options = subject.target.options;
  options.cpu.clear();
  if (build.arch != subject.build.arch || build.os != subject.build.os)
    options = {.timeout = options.timeout, .seed = options.seed, .jobs = options.jobs};
  Target target = choose_target(options, build, found.layout, machine, subject.cache);
  target.keeps_real_cpu = true;
  target.take_cases_of(subject.target);
  target.runs_large_cases = subject.target.runs_large_cases && !target.host.emulated;
  const Subject reference{subject.installation, subject.cache, found.layout, found.unpacked, build, target};
  const bool is_prebuilt = files.bridge_used.kind == BridgeKind::Prebuilt;
  const WorkerFiles reference_files = obtain_worker(
      reference,
      {.saved = build.version == subject.build.version ? files.saved_file : "",
       .bridge = is_prebuilt && build.os == subject.build.os ? BridgeKind::Prebuilt : BridgeKind::None});

  const fs::path folder = create_unique_folder(subject.cache.scratch());
  const Observations ran = run_operators(reference, reference_files, checks_of_reference(target, selection),
                                         {{channel::kSaveResultsVariable, folder}});
  observations.push_back(sort_out(ran, folder, build, selection));
  Target trusting = subject.target;
  trusting.environment[channel::kTrustedResultsVariable] = folder;
  trusting.environment[channel::kTrustedNameVariable] = "the reference";
  trusting.environment[channel::kOtherBuildVariable] =
      compare_versions_in_words(build.version, subject.build.version);
  return trusting;
} catch (const std::runtime_error& error) {
  throw Unverified("--reference " + path + ": " + replace_all(error.what(), "--torch " + path + ' ', "it "));
}

}  // namespace vt
