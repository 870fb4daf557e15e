#include "harness/toolchain/worker_compile.h"

#include "harness/model/fingerprint.h"
#include "harness/os/log.h"
#include "harness/os/run.h"
#include "harness/toolchain/build_tools.h"
#include "harness/toolchain/headers.h"
#include "harness/toolchain/worker_build.h"
#include "harness/toolchain/worker_inputs.h"

namespace vt {
namespace {

constexpr double kCompileTimeout = 3600;

fs::path worker_project(const Subject& subject) { return subject.installation.sources() / "cmake/worker"; }

// Ninja prints "[3/9] ..." and make "[ 33%] ...".
void show_progress(const Progress& progress, std::string_view output) {
  for (const auto& line : split(output, "\n")) {
    const Strings numbers = split(between(line, "[", "]"), " /%");
    if (!line.starts_with('[') || numbers.empty()) continue;
    const double total = numbers.size() > 1 ? std::strtod(numbers[1].c_str(), nullptr) : 100;
    if (total > 0) progress.show(std::strtod(numbers[0].c_str(), nullptr) / total);
  }
}

[[noreturn]] void explain_failed_compile(const Completed& outcome, const fs::path& work, bool all_ours) {
  if (const std::string header = missing_header(outcome.output); all_ours && is_torch_header(header)) {
    throw BrokenBuild(
        "the header " + header + " is missing, so nothing compiles against this libtorch",
        "Install again from a finished build; a new header may be missing from the install rules.");
  }
  Strings errors = split(outcome.output, "\n");
  std::erase_if(errors, [](const std::string& line) {
    return !contains(lower(line), "error") && !contains(line, "No space");
  });
  errors.resize(std::min<std::size_t>(errors.size(), 4));
  const bool is_own_error = !all_ours && contains(outcome.output, "FAILED: CMakeFiles/vt_worker_own.dir");
  std::string log = (work / "compile.log").string();
  try {
    write_atomically(log, outcome.output);
  } catch (const Unverified& error) {
    log = error.what();
  }
  throw CompileFailed(
      "the worker did not compile (the build tool " + outcome.exit.describe() + "):\n" +
      last_lines(errors.empty() ? outcome.output : join(errors, "\n"), 6) +
      (is_own_error
           ? "\nYour checks are compiled with libtorch's headers and their own folder alone; CXX='c++ -I "
             "DIR' adds another. Log: "
           : "\nIt needs a C++20 compiler that can compile this libtorch's headers; CXX chooses one. "
             "--bridge prebuilt needs no headers. Log: ") +
      log);
}

// Timestamps are not used, because installers reset them.
void remove_stale_objects(const Subject& subject, const WorkerOptions& options, const fs::path& work) {
  Strings stale{"CMakeFiles/vt_worker_own.dir/*/*.o*", "verify-torch-*.so", "verify-torch-*.dll"};
  if (options.bridge == BridgeKind::Compiled) {
    if (changed_worker_input(subject, options, read_if_present(work / "bridge-inputs")))
      stale.emplace_back("CMakeFiles/vt_worker_bridge.dir/*/*.o*");
    fs::remove(work / "bridge-inputs");
  }
  for (const auto& pattern : stale) {
    for (const auto& file : expand(work / "build", pattern)) fs::remove(file);
  }
}

Strings configure_command(const Subject& subject, const WorkerOptions& options, const fs::path& work,
                          PlainPaths& plain) {
  const Layout& layout = subject.layout;
  Strings command =
      cmake_configure_command(subject.target, plain(worker_project(subject)), plain(work / "build"));
  Strings own_checks;
  for (const auto& file : options.own_checks) {
    const fs::path full = absolute_path(file);
    own_checks.push_back(plain(full.parent_path()) / full.filename());
  }
  command.insert(
      command.end(),
      {"-DOWN_CHECKS=" + join(own_checks, ";"),
       options.with_debug_info ? "-DDEBUG_INFO=ON" : "-DDEBUG_INFO=OFF",
       "-DTORCH_INCLUDE_FLAGS=" + join(include_flags(layout, work, plain), ";"),
       "-DTORCH_LIBRARIES=" + plain(layout.cpu_library).string() + ';' + plain(layout.c10_library).string(),
       "-DTORCH_CXX_STANDARD=" + std::to_string(cxx_standard(subject)), "-DTORCH_ABI=" + subject.build.abi});
  return command;
}

// Not through cmake --build, which passes no signal on if this program is killed.
Strings make_command(const Subject& subject, const fs::path& build, const Strings& parts) {
  Strings command{build_tool(), "-C", build, "-j" + std::to_string(std::min(subject.target.jobs(), 6))};
  if (build_tool() == "ninja") command.insert(command.end(), {"-d", "keepdepfile"});
  for (const auto& part : parts) command.push_back("vt-worker-" + part);
  return command;
}

}  // namespace

Lease worker_workspace(const Subject& subject, const WorkerOptions& options,
                       const std::string& sources_digest) {
  const std::string toolchain =
      join(cmake_configure_command(subject.target, worker_project(subject), ""), " ") +
      file_stamp(find_compiler(subject.target)[0]);
  return subject.cache.workspace("objects-" + fingerprint(toolchain + sources_digest + subject.build.abi +
                                                          (options.with_debug_info ? "debug" : "")));
}

CompiledWorker compile_worker(const Subject& subject, const Recipe& recipe, const Lease& workspace) {
  const WorkerOptions& options = recipe.options;
  const bool compiles_bridge = options.bridge == BridgeKind::Compiled;
  const fs::path& work = workspace.path;
  const fs::path build = work / "build";
  const auto started = fs::file_time_type::clock::now();
  // A killed compiler may have left half an object file that looks new.
  // CMake also stores its folders' paths, which differ when they are reached through links.
  PlainPaths plain;
  if (!fs::remove(work / "sound") || plain(build) != build ||
      plain(worker_project(subject)) != worker_project(subject))
    fs::remove_all(build);
  remove_stale_objects(subject, options, work);

  const Strings make = make_command(subject, plain(build), recipe.compiled);
  const bool has_own_checks = !options.own_checks.empty();
  require_spare_processes();
  log_info("compiling the worker for " +
           (recipe.uses_headers() ? "libtorch " + subject.build.version
                                  : subject.build.arch.name() + ' ' + os_title(subject.build.os)) +
           "; later runs reuse it");
  const Progress progress("compiling");
  Environment environment = clean_build_environment();
  environment["TMPDIR"] = subject.cache.scratch();
  for (const Strings& step : {configure_command(subject, options, work, plain), make}) {
    const Completed outcome = run_to_end(
        {.argv = step, .environment = environment, .held_lock = &workspace.lock, .ends_its_children = true},
        kCompileTimeout, [&](std::string_view output) { show_progress(progress, output); });
    if (outcome.exit.ok()) continue;
    require_room_in(work);
    // A compiler that refuses its source leaves nothing half-written.
    if (step == make && outcome.exit.ending == Ending::Exited && contains(outcome.output, " error: ") &&
        !contains(outcome.output, "No space")) {
      write_atomically(work / "sound", "");
    }
    explain_failed_compile(outcome, work, !has_own_checks);
  }
  CompiledWorker compiled;
  for (const auto& part : recipe.compiled)
    compiled.files.push_back(build / worker_file_name(part, subject.build.os));
  if (compiles_bridge) {
    compiled.inputs = record_worker_inputs(subject, options, {build, "bridge", started}, plain);
    write_atomically(work / "bridge-inputs", compiled.inputs);
  }
  write_atomically(work / "sound", "");
  if (has_own_checks)
    compiled.inputs += record_worker_inputs(subject, options, {build, "own", started}, plain);
  return compiled;
}

}  // namespace vt
