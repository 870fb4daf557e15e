#include "harness/app/debug.h"

#include "harness/model/error.h"
#include "harness/os/log.h"
#include "harness/os/machine.h"
#include "harness/protocol/test_names.h"
#include "harness/supervisor/worker_pool.h"
#include "probes/host/host.h"
#include "suites/ops/case_files.h"

namespace vt {
namespace {

std::string find_debugger() {
  for (const char* name : {own_os() == Os::MacOS ? "lldb" : "gdb", "lldb"}) {
    if (!find_program(name).empty()) return name;
  }
  throw Unverified("--debug needs gdb or lldb on PATH");
}

Command worker_command_for(const std::string& id, const Subject& subject, const WorkerFiles& files,
                           const Selection& selection) {
  WorkerPool pool(subject, files);
  Observations failures;
  const bool is_loaded = pool.load(selection, failures);
  // A failure while loading or exiting shows without running any check.
  if (!is_loaded || !failures.empty() || id.ends_with("/load") || id.ends_with("/exit")) {
    const Strings parts = split(id, "/");
    Command command = pool.launcher().command(
        parts.size() > 2 ? level_named(parts[1]) : Level::None,
        suite_of(id) == Suite::Custom && files.has_own_checks() ? Author::User : Author::BuiltIn);
    command.argv.emplace_back("--gtest_filter=-*");
    return command;
  }
  const Plan plan = make_plan(pool.facts(), selection);
  Strings candidates;
  for (const auto& job : plan.jobs) {
    for (const auto& observation : job.checks) {
      const std::string& worker_id = observation.worker_id;
      candidates.push_back(observation.id);
      if (observation.id != id) continue;
      Command command = pool.launcher().command(job.forced_level, job.author);
      // A plain test has GoogleTest's own name, and its failures do not pass through vt::fail.
      command.argv.push_back("--gtest_filter=" + channel::googletest_name(worker_id) + ':' +
                             replace_all(worker_id.substr(worker_id.find('/') + 1), "-", "?"));
      if (job.author == Author::User) command.argv.emplace_back("--gtest_break_on_failure");
      return command;
    }
  }
  throw Unverified("--debug " + id + ": " +
                   (!candidates.empty()     ? "name one check, such as " + candidates[0]
                    : !plan.settled.empty() ? "it does not run here: " + plan.settled[0].message
                                            : "no check of the worker has that id; --list shows the ids"));
}

}  // namespace

Command debugger_command(Request request, const Installation& installation, const std::string& id) {
  const std::string debugger = find_debugger();
  const std::string cases = read_case_files(request.case_files);
  request.selection = {.filters = {id}, .has_case_files = !cases.empty()};
  if (suite_of(id) == Suite::Deep) request.selection.suites = {Suite::Deep};
  request.worker.with_debug_info = true;
  Cache cache(request.cache_folder);
  const Host machine = probe_host(this_machine(), {{installation.probe()}}, kProbeTimeout);
  const BuildFiles files = find_build(choose_source(request.build).path, cache);
  Build build;
  read_build(build, files.layout, machine);
  if (build.os == Os::Windows)
    throw Unverified(
        "--debug does not work on a Windows build. Start the worker's command from -v in a debugger");
  Target target = choose_target(request.run, build, files.layout, machine, cache);
  if (target.host.emulated)
    throw Unverified(
        "--debug cannot follow a program inside qemu. Take the worker's command from -v, give qemu -g PORT, "
        "and attach gdb-multiarch");
  if (!target.prefix.empty() || target.foreign) target.host = machine;
  target.host.can_trap_cpuid = false;  // a debugger would stop at each one
  // The debugger takes this process's place, so the file is not in a folder that ends with it.
  if (!cases.empty()) give_cases(target, cases, {}, cache.workspace("debugged-cases").path / "cases");
  const Subject subject{installation, cache, files.layout, files.unpacked, build, target};
  const WorkerFiles worker = obtain_worker(subject, request.worker);
  Command command = worker_command_for(id, subject, worker, request.selection);
  log_info("starting " + debugger + ": it stops at a crash, and in vt::fail at a wrong result");
  const Strings lead =
      debugger == "gdb" ? Strings{"gdb", "-q",  "-ex",   "set breakpoint pending on", "-ex", "break vt::fail",
                                  "-ex", "run", "--args"}
                        : Strings{"lldb", "-o", "breakpoint set --name vt::fail", "-o", "run", "--"};
  command.argv.insert(command.argv.begin(), lead.begin(), lead.end());
  return command;
}

}  // namespace vt
