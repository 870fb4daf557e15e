#include "harness/run/worker_build.h"

#include "harness/model/error.h"
#include "harness/run/headers.h"
#include "harness/system/log.h"
#include "harness/system/machine.h"
#include "probes/archive.h"

namespace vt {
namespace {

constexpr double kCompileTimeout = 3600;

// Each includes a header per operator, thousands in all. The bridge includes the two that it calls
// itself, and TensorBody.h repeats the signature of every method.
const Strings kOperatorLists{"ATen/Functions.h", "ATen/MethodOperators.h", "ATen/NativeFunctions.h",
                             "ATen/Operators.h"};

// A user's file, and those that it includes in quotes.
std::string text_with_includes(const fs::path& file, std::set<fs::path>& seen) {
  if (!seen.insert(fs::weakly_canonical(file)).second) return "";
  const std::string own = read_file(file);
  std::string text = own;
  for (const auto& line : split(own, "\n")) {
    const fs::path included = file.parent_path() / between(line, "#include \"", "\"");
    if (is_file(included)) text += text_with_includes(included, seen);
  }
  return text;
}

// What a worker was made for. It is kept beside the worker as KEY=VALUE lines.
StringMap identity_of(const Subject& subject) {
  const fs::path sources = subject.installation.sources();
  const std::string digest = trim(read_if_present(sources / "sources.sha256"));
  if (digest.empty())
    throw Unverified("this copy of verify-torch is incomplete: " + sources.string() +
                     " lacks the worker's sources");
  StringMap identity{{"verify-torch sources", digest.substr(0, 16)},
                     {"platform", subject.build.arch + ' ' + subject.build.os},
                     {"C++ ABI", subject.build.abi}};
  std::set<fs::path> seen;
  std::string own_checks;
  for (const auto& file : subject.request.checks) own_checks += text_with_includes(absolute_path(file), seen);
  if (!subject.request.checks.empty()) identity["own checks"] = fingerprint(own_checks);
  // A runner with a saved worker may have the libraries alone.
  if (subject.layout.include_folders.empty()) return identity;
  std::string bridge;
  for (const auto& file : entries_of(sources / "harness/worker/bridge")) bridge += read_file(file);
  identity["libtorch version"] = subject.build.version;
  identity["libtorch headers"] = headers_fingerprint(subject.layout, bridge, kOperatorLists);
  if (!own_checks.empty())
    identity["headers of own checks"] = headers_fingerprint(subject.layout, own_checks);
  return identity;
}

std::string as_lines(const StringMap& identity) {
  std::string text;
  for (const auto& [key, value] : identity) text.append(key).append("=").append(value).append("\n");
  return text;
}

std::string contents_digest(const fs::path& folder) {
  std::string digests;
  for (const auto& file : expand(folder, "verify-torch-*")) digests += fingerprint(read_if_present(file));
  return "contents=" + fingerprint(digests) + '\n';
}

// A damaged worker would crash, and the build would get the blame.
bool is_whole(const fs::path& folder) {
  return read_if_present(folder / "identity").ends_with(contents_digest(folder));
}

// Ninja prints "[3/9] ..." and make "[ 33%] ...".
void show_progress(const Progress& progress, std::string_view output) {
  for (const auto& line : split(output, "\n")) {
    const Strings numbers = split(between(line, "[", "]"), " /%");
    if (!line.starts_with('[') || numbers.empty()) continue;
    const double total = numbers.size() > 1 ? std::strtod(numbers[1].c_str(), nullptr) : 100;
    if (total > 0) progress.show(std::strtod(numbers[0].c_str(), nullptr) / total);
  }
}

[[noreturn]] void explain_failed_compile(const Outcome& outcome, const fs::path& work, bool all_ours) {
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
  std::string log = (work / "compile.log").string();
  try {
    write_atomically(log, outcome.output);
  } catch (const Unverified& error) {
    log = error.what();
  }
  throw Unverified(
      "the worker did not compile (the build tool " + outcome.exit.describe() + "):\n" +
      last_lines(errors.empty() ? outcome.output : join(errors, "\n"), 6) +
      "\nIt needs a C++20 compiler that can compile this libtorch's headers; CXX chooses one. Log: " + log);
}

void compile(const Subject& subject, StringMap identity, const fs::path& out) {
  const Layout& layout = subject.layout;
  const fs::path project = subject.installation.sources() / "cmake/worker";
  // What does not depend on libtorch is compiled once per toolchain, and kept.
  const Strings compiler = find_compiler(subject.target);
  const Lease work = subject.cache.workspace(
      "objects-" +
      fingerprint(join(cmake_configure_command(subject.target, project, ""), " ") + file_stamp(compiler[0]) +
                  identity["verify-torch sources"] + subject.build.abi));
  const fs::path build = work.path / "build";
  // A killed compiler may have left half an object file that looks new.
  // And CMake remembers its folders by name, which links change.
  PlainPaths plain;
  if (!fs::remove(work.path / "sound") || plain(build) != build || plain(project) != project)
    fs::remove_all(build);
  // Times cannot be trusted to tell what is stale.
  const std::string subject_stamp = identity["libtorch headers"] + layout.cpu_library.string();
  Strings stale{"CMakeFiles/own.dir/*/*.o", "verify-torch-checks.so"};
  if (read_if_present(work.path / "subject") != subject_stamp)
    stale.emplace_back("CMakeFiles/bridge.dir/*/*.o");
  for (const auto& pattern : stale) {
    for (const auto& file : expand(build, pattern)) fs::remove(file);
  }
  write_atomically(work.path / "subject", subject_stamp);

  Strings configure = cmake_configure_command(subject.target, plain(project), plain(build));
  Strings own_checks;
  for (const auto& file : subject.request.checks) {
    const fs::path full = absolute_path(file);
    own_checks.push_back(plain(full.parent_path()) / full.filename());
  }
  configure.insert(
      configure.end(),
      {"-DOWN_CHECKS=" + join(own_checks, ";"),
       "-DTORCH_INCLUDE_FLAGS=" + join(include_flags(layout, work.path, plain), ";"),
       "-DTORCH_LIBRARIES=" + plain(layout.cpu_library).string() + ';' + plain(layout.c10_library).string(),
       "-DTORCH_CXX_STANDARD=" + std::to_string(cxx_standard(subject)), "-DTORCH_ABI=" + subject.build.abi});
  // Not through cmake --build, which passes no signal on if this program is killed.
  const Strings make{build_tool(),
                     "-C",
                     plain(build),
                     "-j" + std::to_string(std::min(subject.jobs(), 6)),
                     "checks",
                     "verify-torch-loader",
                     "verify-torch-probe"};
  require_spare_processes();
  log_info("compiling the worker for libtorch " + subject.build.version + "; later runs reuse it");
  const Progress progress("compiling");
  Environment environment = clean_build_environment();
  environment["TMPDIR"] = subject.cache.scratch();
  for (const Strings& step : {configure, make}) {
    const Outcome outcome = run_to_end(
        {.argv = step, .environment = environment, .held_lock = work.lock.get(), .ends_its_children = true},
        kCompileTimeout, [&](std::string_view output) { show_progress(progress, output); });
    if (!outcome.exit.ok()) require_room_in(work.path);
    // A compiler that refuses its source leaves nothing half-written.
    if (step == make && outcome.exit.signal == 0 && contains(outcome.output, " error: ") &&
        !contains(outcome.output, "No space")) {
      write_atomically(work.path / "sound", "");
    }
    if (!outcome.exit.ok()) explain_failed_compile(outcome, work.path, own_checks.empty());
  }
  write_atomically(work.path / "sound", "");
  for (const std::string name : {"checks.so", "loader", "probe"}) {
    fs::copy_file(build / ("verify-torch-" + name), out / ("verify-torch-" + name));
  }
  // A patch release may keep the headers' number.
  for (const char* key : {"TORCH_VERSION", "PYTORCH_BUILD_VERSION"})
    identity["stated versions"] += value_or_empty(subject.build.settings, key) + ' ';
  write_atomically(out / "identity", as_lines(identity) + contents_digest(out));
}

WorkerFiles use_saved_worker(const Subject& subject, const StringMap& identity) {
  const std::string& file = subject.request.worker;
  if (!fs::exists(file)) throw Unverified("--worker " + file + " does not exist");
  const std::string complaint = "--worker " + file + " is damaged, or was not made by --save-worker";
  if (!is_archive(file)) throw Unverified(complaint);
  const auto fill = [&](const fs::path& folder) {
    unpack(file, folder);
    if (!is_whole(folder)) throw Unverified(complaint);
  };
  WorkerFiles worker{subject.cache.obtain("saved-" + fingerprint(read_file(file)), fill, is_whole)};
  const std::string saved = '\n' + read_file(worker.lease.path / "identity");
  for (const auto& [key, value] : identity) {
    const std::string theirs = between(saved, '\n' + key + '=', "\n");
    if (theirs == value) continue;
    throw Unverified(
        join({"--worker", file, "does not fit: it was made for the", key, theirs + ", and this run has",
              value + '.', "Save it again, for this libtorch and with this verify-torch"},
             " "));
  }
  if (subject.layout.include_folders.empty()) {
    worker.versions_to_match = split(
        between(saved, "\nlibtorch version=", "\n") + ' ' + between(saved, "\nstated versions=", "\n"), " ");
  }
  return worker;
}

}  // namespace

WorkerFiles obtain_worker(const Subject& subject) {
  const Layout& layout = subject.layout;
  if (layout.c10_library.empty())
    throw BrokenBuild("libc10 is missing from " + layout.library_folder.string(),
                      "Ship every library in torch/lib.");
  const StringMap identity = identity_of(subject);
  if (!subject.request.worker.empty()) return use_saved_worker(subject, identity);
  if (layout.include_folders.empty()) {
    throw Unverified(
        "found " + layout.cpu_library.string() + ", but no headers in " +
        (layout.prefix / "include").string() +
        ": install the development package, or give a --worker that --save-worker made elsewhere");
  }
  // The libraries' file names end in their sonames' versions.
  const std::string key = join({as_lines(identity), fs::canonical(layout.cpu_library).filename(),
                                environment_variable("VERIFY_TORCH_CXX"), environment_variable("CXX")},
                               "\n");
  return {subject.cache.obtain(
      "worker-" + fingerprint(key), [&](const fs::path& out) { compile(subject, identity, out); }, is_whole)};
}

}  // namespace vt
