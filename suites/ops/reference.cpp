#include "suites/ops/reference.h"

#include "harness/model/error.h"
#include "harness/model/wording.h"
#include "harness/os/machine.h"
#include "harness/protocol/channel.h"
#include "probes/host/host.h"
#include "suites/ops/operators.h"

namespace vt {
namespace {

// Takes away the results of each operator that fails in the reference itself.
Observation sort_out(const Observations& ran, const fs::path& folder, const Build& build,
                     const Selection& selection) {
  const auto is_chosen = [&](const std::string& name) {
    if (selection.selects("build/reference") && !selection.may_select_below("ops")) return true;
    const Strings& levels = names_of(Level::None);
    return std::any_of(levels.begin(), levels.end(), [&](const std::string& level) {
      return selection.selects(join({"ops", level, name}, "/"));
    });
  };
  Strings unusable;
  for (const auto& observation : ran) {
    if (observation.id.ends_with("/load") && observation.is_fault())
      throw Unverified(first_line(observation.message));
    const std::string name = file_name(observation.id);
    if ((!observation.is_fault() && !observation.is(NotRun::Why::Prevented)) ||
        suite_of(observation.id) != Suite::Ops || is_one_of(name, unusable) || !is_chosen(name))
      continue;
    unusable.push_back(name);
    fs::remove(folder / name);
  }
  const auto saved = entries_of(folder);
  const auto saved_count = std::count_if(saved.begin(), saved.end(),
                                         [&](const fs::path& file) { return is_chosen(file.filename()); });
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
  Host machine = this_machine();
  if (machine.os == Os::Windows) machine.wine = subject.target.host.wine;
  read_build(build, found.layout, machine);
  // It runs as it would by itself: natively if it can, whatever CPU the build under test is given.
  RunOptions options = subject.target.options;
  options.cpu.clear();
  if (build.arch != subject.build.arch || build.os != subject.build.os)
    options = {.timeout = options.timeout, .seed = options.seed, .jobs = options.jobs};
  Target target = choose_target(options, build, found.layout, machine, subject.cache);
  target.keeps_real_cpu = true;
  target.runs_large_cases = subject.target.runs_large_cases && !target.host.emulated;
  const Subject reference{subject.installation, subject.cache, found.layout, found.unpacked, build, target};
  const bool is_prebuilt = files.bridge_used.kind == BridgeKind::Prebuilt;
  const WorkerFiles reference_files = obtain_worker(
      reference,
      {.saved = build.version == subject.build.version ? files.saved_file : "",
       .bridge = is_prebuilt && build.os == subject.build.os ? BridgeKind::Prebuilt : BridgeKind::None});

  const fs::path folder = create_unique_folder(subject.cache.scratch());
  const Observations ran =
      run_operators(reference, reference_files, {"ops/" + name_of(lowest_level(target.host))},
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
