#include "harness/supervisor/launcher.h"

#include "harness/model/encoding.h"
#include "harness/model/error.h"
#include "harness/model/host_levels.h"
#include "harness/model/older_cpu.h"
#include "harness/model/version.h"
#include "harness/os/machine.h"
#include "harness/protocol/channel.h"
#include "harness/protocol/recording.h"
#include "harness/supervisor/library_path.h"
#include "harness/supervisor/load_errors.h"
#include "harness/supervisor/own_checks.h"
#include "harness/toolchain/windows_imports.h"
#include "probes/install/gpu.h"
#include "probes/install/settings.h"

namespace vt {
namespace {

const std::string kSystemCxxRuntime = "libstdc++.so.6";

bool finds_its_neighbours(const fs::path& library) {
  const auto binary = readable_binary(library);
  const auto is_own_folder = [](const std::string& path) {
    return is_one_of(path,
                     {"$ORIGIN", "$ORIGIN/", "$ORIGIN/.", "${ORIGIN}", "@loader_path", "@loader_path/"});
  };
  return binary && std::any_of(binary->search_paths.begin(), binary->search_paths.end(), is_own_folder);
}

// Debian's libraries say their version only in their names.
std::string version_by_files(const Subject& subject) {
  if (!subject.build.version.empty()) return subject.build.version;
  return between(fs::canonical(subject.layout.cpu_library).filename().string() + '/', ".so.", "/");
}

void bring_to_level(Environment& environment, Level level, const Target& target) {
  const bool is_older = is_older_cpu(level, target.host) && !target.keeps_real_cpu;
  const bool traps = is_older && target.host.can_trap_cpuid;
  environment[channel::kBestLevelVariable] =
      target.host.arch == Arch::X86_64 ? std::optional(name_of(best_level(target.host))) : std::nullopt;
  environment[channel::kOlderCpuVariable] = is_older ? std::optional(name_of(level)) : std::nullopt;
  environment[channel::kTrapCpuidVariable] = traps ? std::optional("1") : std::nullopt;
  for (const auto& [name, value] : variables_for(level, target.host)) {
    // A variable of the user's stays, as it does at the best level.
    if (name == kCapabilityVariable || (is_older && !traps && !target.overrides.obeyed.contains(name)))
      environment[name] = value;
  }
}

bool is_ours(const std::string& file) { return file_name(file).starts_with("verify-torch-"); }

}  // namespace

Launcher::Launcher(const Subject& subject, const WorkerFiles& files, fs::path timer)
    : subject_(subject), files_(files), timer_(std::move(timer)) {
  const Layout& layout = subject.layout;
  for (const char* variable : {"LD_LIBRARY_PATH", "DYLD_LIBRARY_PATH"}) {
    for (const auto& folder : split(environment_variable(variable), ":")) {
      if (!same_file(folder, layout.library_folder) && !expand(folder, "libtorch_cpu.*").empty()) {
        notes_.push_back(variable + (" holds another libtorch, in " + folder) +
                         ", which programs may load instead of this one");
      }
    }
  }
  // Loading libtorch alone resolves symbols in the order that a user's program would. Where it
  // might find other parts than its own, they are loaded first.
  if (layout.front_library.empty() || !notes_.empty() || !finds_its_neighbours(layout.front_library)) {
    libraries_ = {layout.c10_library, layout.cpu_library};
  } else if (!finds_its_neighbours(layout.cpu_library)) {
    libraries_ = {layout.c10_library};
  }
  if (!layout.front_library.empty()) libraries_.push_back(layout.front_library);
  // There, nothing pulls it in.
  if (subject.build.os == Os::Windows && !layout.cuda_library.empty())
    libraries_.push_back(layout.cuda_library);
  const Strings first = nvidia_libraries_that_import_loads(layout, subject.build);
  libraries_.insert(libraries_.begin(), first.begin(), first.end());
}

void Launcher::require_imports() {
  const Layout& layout = subject_.layout;
  for (const fs::path library : Strings(libraries_)) {
    const auto missing =
        library == layout.c10_library ? std::nullopt : find_missing_import(subject_, library);
    if (!missing) continue;
    if (missing->owner == MissingImport::Owner::Build)
      throw BrokenBuild("libtorch does not load: " + missing->finding, missing->fix);
    if (missing->owner == MissingImport::Owner::Gpu && library != layout.cpu_library)
      return leave_out_gpu(missing->finding);
    throw Unverified("this host cannot run this libtorch: " + missing->finding + ". " + missing->fix +
                     "; --suite audit checks it without running it");
  }
}

void Launcher::leave_out_gpu(const std::string& error) {
  missing_gpu_library_ = error;
  notes_.push_back("only the CPU libraries were loaded, as this host lacks a GPU library: " + error);
  libraries_ = {subject_.layout.c10_library, subject_.layout.cpu_library};
}

Command Launcher::command(Level forced_level, Author author) const {
  Strings argv{files_.loader()};
  argv.insert(argv.end(), libraries_.begin(), libraries_.end());
  argv.insert(argv.end(), {files_.bridge(), files_.module(author)});
  if (!timer_.empty()) argv.push_back(timer_);
  Target target = subject_.target;
  // cuDNN and NVRTC later ask for their other DLLs by bare name.
  if (target.host.os == Os::Windows) target.add_dll_folders({subject_.layout.library_folder});
  Command command = target.command(argv);
  // A kernel that an earlier run left on disk would hide a broken NVRTC.
  command.environment["USE_PYTORCH_KERNEL_CACHE"] = "0";
  command.channels = true;
  command.environment[channel::kOwnChecksVariable] = command.environment[channel::kCommandVariable] =
      std::nullopt;
  if (author == Author::User) {
    Strings again = command.argv;
    again[0] = find_program(again[0]);
    command.environment[channel::kCommandVariable] = join(again, std::string(1, channel::kCommandSeparator));
    command.environment[channel::kOwnChecksVariable] = "1";
  }
  for (const char* variable :
       {channel::kSaveResultsVariable, channel::kTrustedResultsVariable, channel::kOtherBuildVariable,
        channel::kCasesVariable, channel::kProfileVariable, channel::kWithoutOneDnnVariable,
        channel::kOneThreadVariable, recording::kFileVariable, recording::kRepeatingVariable})
    command.environment.try_emplace(variable, std::nullopt);
  if (files_.bridge_used.kind == BridgeKind::Prebuilt)
    command.environment[channel::kVersionVariable] = version_by_files(subject_);
  command.environment[channel::kSeedVariable] = std::to_string(subject_.target.options.seed);
  // By default, whether glibc's malloc maps fresh pages for a large array depends on earlier calls.
  // Those page faults would slow the checks and scatter the timings.
  command.environment["MALLOC_MMAP_THRESHOLD_"] = "33554432";
  command.environment["MALLOC_TOP_PAD_"] = "8388608";
  command.environment["MALLOC_TRIM_THRESHOLD_"] = "1073741824";
  if (timer_.empty()) {
    // Workers share the cores, so their idle threads must sleep and not spin.
    command.environment["OMP_WAIT_POLICY"] = "PASSIVE";
    command.environment["KMP_BLOCKTIME"] = "0";
    command.environment["OPENBLAS_THREAD_TIMEOUT"] = "10";
    // Its checks want one thread, or ask for more themselves.
    if (forced_level != Level::None)
      command.environment["OMP_NUM_THREADS"] = command.environment["MKL_NUM_THREADS"] = "1";
  }
  command.environment[channel::kOnlySmallCasesVariable] =
      subject_.target.runs_large_cases ? std::nullopt : std::optional("1");
  command.environment[channel::kMayShortenTimeoutVariable] =
      subject_.target.options.timeout > 0 ? std::nullopt : std::optional("1");
  bring_to_level(command.environment, forced_level, subject_.target);
  return command;
}

Command Launcher::command_to_load(const Strings& files) const {
  Command loading = command(Level::None, Author::BuiltIn);
  loading.argv.pop_back();
  loading.argv.back() = channel::kOnlyLoadFlag;  // in place of the bridge and the module
  loading.argv.insert(loading.argv.end(), files.begin(), files.end());
  return loading;
}

bool Launcher::is_part_of_libtorch(const std::string& opened) const {
  return std::any_of(libraries_.begin(), libraries_.end(),
                     [&](const std::string& library) { return printable(library) == opened; });
}

bool Launcher::adapt_to(const EventStream& events) {
  if (misses_gpu_library(events.load_error) && missing_gpu_library_.empty()) {
    leave_out_gpu(events.load_error);
    return true;
  }
  if (subject_.build.os == Os::Windows && contains(events.load_error, ": Windows error ") &&
      missing_gpu_library_.empty()) {
    require_imports();
    if (!missing_gpu_library_.empty()) return true;
  }
  // The build brings a C++ runtime that is older than this compiler's.
  if (is_ours(events.last_opened) && contains(events.load_error, kSystemCxxRuntime) &&
      libraries_[0] != kSystemCxxRuntime) {
    libraries_.insert(libraries_.begin(), kSystemCxxRuntime);
    return true;
  }
  return false;
}

Observation Launcher::explain_failure(const EventStream& events, const Death& death) const {
  const std::string& error = events.load_error;
  if (!events.started) {
    throw Unverified("the worker did not start: it " + death.exit.describe() +
                     (death.output.empty() ? "" : ", saying " + last_lines(death.output, 2)) +
                     (subject_.target.foreign && !subject_.target.wine
                          ? ". A foreign build may need --sysroot, or Rosetta"
                          : ""));
  }
  require_fitting_bridge(events, death);
  require_fitting_version(events.runtime);
  if (error.starts_with(channel::kWinesOwnRuntime)) {
    throw Unverified(
        error +
        ", which is not good enough. Copy Microsoft's into its system32, and name it in WINEDLLOVERRIDES");
  }
  // Each DLL that it names is there, apart from those of Windows.
  if (!subject_.target.host.wine.empty() && misses_library(error))
    throw Unverified("Wine lacks a DLL of Windows that this libtorch needs: " + error + ". Try a newer Wine");
  // The dynamic loader maps a truncated file all the same, and dies in its own code.
  if (const std::string damage = is_ours(events.last_opened) ? "" : damaged_dependency(subject_);
      !damage.empty())
    return {"build/load", kUnmet, damage, "Install it again, and look for a full disk or a broken download."};
  if (events.last_opened == printable(files_.module(Author::User).string()))
    return explain_own_load_failure(error, death, subject_.target);
  if (!files_.versions_to_match.empty() && is_ours(events.last_opened) && events.runtime.config.empty())
    refuse_saved_worker("on this library it " +
                        (error.empty() ? death.exit.describe() : "does not load: " + error));
  if (error.empty())
    return explain_death(death, {"build/load"}, "while libtorch was loading", subject_.target);
  if (is_ours(events.last_opened) && events.last_opened != printable(files_.bridge().string()))
    throw Unverified("libtorch loads, but verify-torch's own checks do not: " + error);
  if (is_ours(events.last_opened) && files_.bridge_used.kind == BridgeKind::Prebuilt)
    refuse_prebuilt_bridge(error);
  if (is_ours(events.last_opened)) {
    throw Unverified(
        "libtorch loads, but the worker that was compiled from its headers does not fit it: " + error + '\n' +
        library_path_advice(subject_, std::nullopt) +
        "The headers may be of another version than the libraries, or CXX too unlike the build's compiler");
  }
  if (const std::string remedy = remedy_on_this_host(error, subject_.layout); !remedy.empty()) {
    throw Unverified("this host cannot run this libtorch: " + error + ". " +
                     library_path_advice(subject_, std::nullopt) + remedy +
                     "; --suite audit checks it without running it");
  }
  if (misses_library(error) && subject_.target.foreign && subject_.target.options.sysroot.empty() &&
      subject_.layout.system_root.empty() && subject_.build.os == Os::Linux) {
    throw Unverified(
        "this foreign libtorch needs a library that is not beside it: " + error +
        ". Give the target's root with --sysroot; --suite audit says whether it should have been shipped");
  }
  return {"build/load", kUnmet, "libtorch does not load: " + error, remedy_in_the_build(error)};
}

void Launcher::refuse_prebuilt_bridge(const std::string& evidence) const {
  throw Unverified("libtorch loads, but the prebuilt bridge does not fit it: " + evidence +
                   ".\nThat says nothing about the build. " + remedy_beyond_bridge(subject_.target));
}

void Launcher::require_fitting_bridge(const EventStream& events, const Death& death) const {
  if (!events.self_test_failure.empty()) refuse_prebuilt_bridge(events.self_test_failure);
  if (events.is_testing_bridge)
    refuse_prebuilt_bridge("it " +
                           first_line(explain_death(death, {}, "in its self-test", subject_.target).message));
}

void Launcher::refuse_saved_worker(const std::string& evidence) const {
  throw Unverified("--worker " + files_.saved_file + " does not fit: it was made for libtorch " +
                   files_.versions_to_match[0] + ", and " + evidence + ". Save it again, for this libtorch");
}

void Launcher::require_fitting_version(const Runtime& runtime) const {
  const Strings& versions = files_.versions_to_match;
  if (versions.empty() || runtime.config.empty()) return;
  const std::string stated = between(runtime.config, "TORCH_VERSION=", ",");
  const std::string actual = stated.empty() ? subject_.build.version : stated;
  if (actual.empty()) refuse_saved_worker("this library does not say its version");
  const auto is_same = [&](const std::string& version) {
    return std::is_eq(compare_versions(version, actual));
  };
  if (std::none_of(versions.begin(), versions.end(), is_same))
    refuse_saved_worker("this library is " + actual);
}

void Launcher::require_right_build(const Runtime& runtime) const {
  require_fitting_version(runtime);
  const Layout& layout = subject_.layout;
  const std::string prefix = subject_.build.os == Os::Windows ? "" : "lib";
  for (const auto& [stem, own] : {std::pair{prefix + "torch_cpu.", layout.cpu_library},
                                  std::pair{prefix + "c10.", layout.c10_library}}) {
    bool seen = false;
    for (const auto& path : runtime.loaded) {
      if (!file_name(path).starts_with(stem)) continue;
      // The report's spelling of a path has lost any bytes that are not UTF-8.
      seen = same_file(path, own) ||
             fs::path(path).lexically_normal().string().starts_with(printable(own.string()));
      if (!seen) {
        throw Unverified("the worker loaded " + path + " instead of " + own.string() +
                         ", so no result would be about this build. Look at LD_PRELOAD, DYLD_LIBRARY_PATH "
                         "and the libraries' search paths");
      }
    }
    if (!seen) throw Unverified("the worker did not load " + own.string());
  }
}

}  // namespace vt
