#include "suites/ops/reference.h"

#include "harness/model/error.h"
#include "harness/model/wording.h"
#include "harness/os/machine.h"
#include "harness/protocol/channel.h"
#include "probes/host/host.h"
#include "suites/ops/operators.h"

namespace vt {
namespace {

Result describe(const Results& ran, std::size_t saved_count, const Build& build) {
  Strings unusable;
  for (const auto& result : ran) {
    if (result.id.ends_with("/load") && result.status == Status::Fail)
      throw Unverified(first_line(result.message));
    const bool has_no_result = result.status == Status::Fail || result.status == Status::Blocked;
    if (has_no_result && suite_of(result.id) == Suite::Ops) unusable.push_back(file_name(result.id));
  }
  if (saved_count == 0) throw Unverified("none of its operators gave a result");
  Result result{
      .id = "build/reference",
      .message = fmt::format("the reference has results for {}: {} in {}", count_of(saved_count, "operator"),
                             trim("libtorch " + build.version), build.path),
      .incidental = true};
  if (unusable.empty()) return result;
  result.status = Status::Warn;
  result.message +=
      ". These fail in the reference itself, and are not compared with it: " + first_few(unusable, 10);
  result.fix = "Verify the reference with --torch, or choose another.";
  return result;
}

}  // namespace

Target trusting_reference(const std::string& path, const Subject& subject, const WorkerFiles& files,
                          Results& results) try {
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
  const Target target = choose_target(options, build, found.layout, machine, subject.cache);
  const Subject reference{subject.installation, subject.cache, found.layout, found.unpacked, build, target};
  const bool is_prebuilt = files.bridge_used.kind == BridgeKind::Prebuilt;
  const WorkerFiles reference_files = obtain_worker(
      reference,
      {.saved = build.version == subject.build.version ? files.saved_file : "",
       .bridge = is_prebuilt && build.os == subject.build.os ? BridgeKind::Prebuilt : BridgeKind::None});

  const fs::path folder = create_unique_folder(subject.cache.scratch());
  const Results ran = run_operators(reference, reference_files, {"ops/" + name_of(lowest_level(target.host))},
                                    {{channel::kSaveResultsVariable, folder}});
  results.push_back(describe(ran, entries_of(folder).size(), build));
  Target trusting = subject.target;
  trusting.environment[channel::kTrustedResultsVariable] = folder;
  trusting.environment[channel::kTrustedNameVariable] = "the reference";
  return trusting;
} catch (const std::runtime_error& error) {
  throw Unverified("--reference " + path + ": " + replace_all(error.what(), "--torch " + path + ' ', "it "));
}

}  // namespace vt
