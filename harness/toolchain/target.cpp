#include "harness/toolchain/target.h"

#include "harness/model/error.h"
#include "harness/model/wording.h"
#include "harness/os/machine.h"
#include "harness/protocol/channel.h"
#include "harness/toolchain/emulator.h"
#include "probes/script/shell_words.h"

namespace vt {
namespace {

// A root of the host's own architecture needs no emulator: its dynamic loader runs its libraries.
void start_through_root(Target& target, const fs::path& root, const OrOther<Arch>& arch) {
  fs::path loader;
  target.root_folders = library_folders_of_root(root, arch);
  for (const auto& folder : target.root_folders) {
    if (const auto found = expand(folder, "ld-linux*.so.*"); loader.empty() && !found.empty())
      loader = found[0];
  }
  const Strings words =
      loader.empty() ? Strings{"env", "LD_LIBRARY_PATH="} : Strings{loader, "--library-path", ""};
  target.prefix.insert(target.prefix.end(), words.begin(), words.end());
  target.set_library_path(split(environment_variable(target.library_path_variable()), ":"));
}

[[noreturn]] void refuse_platform(const OrOther<Os>& os, const OrOther<Arch>& arch, const Host& machine,
                                  const std::string& remedy) {
  throw CannotRunHere(fmt::format(
      "this libtorch is for {} {}; this host is {} {}. {}--suite audit checks it without running it",
      arch.name(), os_title(os), machine.real_arch().name(), os_title(machine.os), remedy));
}

std::string linux_triple(const OrOther<Arch>& arch) { return gnu_name(arch) + "-linux-gnu"; }
std::string cross_compiler_package(const OrOther<Arch>& arch) {
  return "g++-" + replace_all(linux_triple(arch), "_", "-");
}

void require_usable_options(const RunOptions& options, const Host& machine) {
  if (machine.os == Os::MacOS && !options.cpu.empty())
    throw Unverified(
        "--cpu needs qemu-user, which runs only on Linux. On Apple silicon, an x86_64 build runs through "
        "Rosetta");
  if (machine.os == Os::Windows && !options.cpu.empty())
    throw Unverified(
        "--cpu needs qemu-user, which runs only on Linux. There, a Windows build runs under Wine");
  if (!options.sysroot.empty() && !is_folder(options.sysroot))
    throw Unverified("--sysroot " + options.sysroot + " is no folder");
  if (const Strings launcher = words_of(options.launcher);
      !launcher.empty() && find_program(launcher[0]).empty())
    throw Unverified("--launcher: no such program as " + launcher[0]);
}

void start_through_emulator(Target& target, fs::path sysroot, const Host& machine) {
  const OrOther<Arch>& arch = target.host.arch;
  const bool is_other_arch = arch != machine.arch;
  if (is_other_arch && sysroot.empty() && is_folder("/usr/" + linux_triple(arch)))
    sysroot = "/usr/" + linux_triple(arch);
  const Strings emulator = emulator_command(arch, target.options.cpu, sysroot);
  if (emulator.empty() && !is_other_arch)
    throw Unverified("--cpu needs qemu-" + gnu_name(arch) + ": install qemu-user");
  if (emulator.empty())
    refuse_platform(target.host.os, arch, machine,
                    "Install qemu-user and " + cross_compiler_package(arch) + " to run it emulated; ");
  target.prefix.insert(target.prefix.end(), emulator.begin(), emulator.end());
  target.host.cpu = target.options.cpu.empty() ? "max" : target.options.cpu;
}

// Those of --sysroot, and of the Python environment that the build lies in, as `import torch` adds them.
Strings added_dll_folders(const RunOptions& options, const Layout& layout) {
  std::vector<fs::path> roots;
  if (!options.sysroot.empty()) roots.push_back(absolute_path(options.sysroot));
  if (lower(layout.prefix.string()).ends_with("/lib/site-packages/torch"))
    roots.push_back(layout.prefix.parent_path().parent_path().parent_path());
  Strings folders;
  for (const auto& root : roots) {
    for (const auto& folder : {root, root / "Library/bin", root / "bin"}) {
      if (is_folder(folder)) folders.push_back(folder);
    }
  }
  return folders;
}

void start_through_wine(Target& target, const Layout& layout, const Host& machine, Cache& cache) {
  const fs::path wine = find_wine();
  const std::string& sysroot = target.options.sysroot;
  const auto runtime =
      sysroot.empty() ? std::map<std::string, fs::path>() : microsoft_runtime_in(absolute_path(sysroot));
  Strings steps;
  if (wine.empty()) steps.emplace_back("install Wine");
  if (const Strings missing = missing_from(runtime); !missing.empty()) {
    steps.push_back(
        "give --sysroot a folder with Microsoft's " + join(missing, ", ") +
        " for x64, as `micromamba create -p DIR --platform win-64 -c conda-forge vc14_runtime ucrt` makes");
  }
  if (!steps.empty())
    refuse_platform(Os::Windows, target.host.arch, machine,
                    "To run it under Wine, " + join(steps, ", and ") + "; ");
  for (const auto& path : {layout.library_folder, cache.scratch()}) require_windows_name(path);
  target.wine = std::make_shared<const WinePrefix>(obtain_wine_prefix(wine, runtime, cache));
  target.environment.insert(target.wine->environment.begin(), target.wine->environment.end());
  // Wine would start itself anew, and escape qemu.
  if (target.host.emulated) target.environment["WINELOADERNOEXEC"] = "1";
  target.prefix.push_back(wine);
}

void require_searchable(const std::string& folder) {
  if (contains(folder, ";"))
    throw Unverified("no DLL can be found in " + folder +
                     ", since a ; divides a search path. Move or rename it");
}

void prepare_for_windows(Target& target, const Layout& layout, const Host& machine, Cache& cache) {
  const Strings added = added_dll_folders(target.options, layout);
  require_searchable(layout.library_folder);
  for (const auto& folder : added) require_searchable(folder);
  if (machine.os == Os::Windows) {
    target.dll_folders = split_path_list(environment_variable("PATH"));
    target.dll_folders.insert(target.dll_folders.begin(), windows_system_folder());
  } else {
    start_through_wine(target, layout, machine, cache);
    target.dll_folders = {target.wine->system_folder()};
  }
  if (!added.empty()) target.add_dll_folders(added);
  // Intel's OpenMP aborts on what Wine tells it of the cores.
  if (target.wine || !machine.wine.empty()) target.environment["KMP_AFFINITY"] = "disabled";
}

void require_runnable(const Build& build, const Host& machine) {
  const bool has_own_arch = build.arch == machine.arch;
  if (build.os == Os::Windows && machine.os == Os::Windows && !has_own_arch &&
      machine.real_arch() == Arch::Arm64)
    refuse_platform(build.os, build.arch, machine,
                    "Use the verify-torch.exe that is built for " + build.arch.name() + "; ");
  const bool can_run =
      build.os == Os::Windows
          ? has_own_arch &&
                (machine.os == Os::Windows || (machine.os == Os::Linux && build.arch == Arch::X86_64))
          : build.os == machine.os &&
                (machine.os != Os::MacOS || build.arch != Arch::Arm64 || machine.real_arch() == Arch::Arm64);
  if (!can_run || !build.arch.is_one_of({Arch::X86_64, Arch::Arm64}))
    refuse_platform(build.os, build.arch, machine, "");
}

}  // namespace

Command Target::command(const Strings& argv) const {
  Command command{.argv = prefix, .environment = environment, .is_for_windows = host.os == Os::Windows};
  command.argv.insert(command.argv.end(), argv.begin(), argv.end());
  return command;
}

Command Target::command_in_own_arch(Strings argv) const {
  if (!foreign || host.os != Os::MacOS) return command(argv);
  // macOS keeps this variable from its own programs, so arch has to set it again.
  const std::string name = library_path_variable();
  const std::string folders =
      environment.contains(name) ? environment.at(name).value_or("") : environment_variable(name);
  if (!folders.empty()) argv.insert(argv.begin(), {"-e", name + '=' + folders});
  argv.insert(argv.begin(), {"/usr/bin/arch", '-' + host.arch.name()});
  return command(argv);
}

bool Target::has_cases() const { return environment.contains(channel::kCasesVariable); }

void Target::take_cases_of(const Target& other) {
  if (other.has_cases()) environment[channel::kCasesVariable] = other.environment.at(channel::kCasesVariable);
}

void Target::set_library_path(Strings folders) {
  environment[library_path_variable()] = folders.empty() ? std::nullopt : std::optional(join(folders, ":"));
  if (root_folders.empty()) return;
  folders.insert(folders.end(), root_folders.begin(), root_folders.end());
  prefix.back() =
      (prefix.back().starts_with("LD_LIBRARY_PATH=") ? "LD_LIBRARY_PATH=" : "") + join(folders, ":");
}

void Target::add_dll_folders(const Strings& folders) {
  dll_folders.insert(dll_folders.begin() + 1, folders.begin(), folders.end());
  const Strings on_path(dll_folders.begin() + 1, dll_folders.end());
  if (wine) {
    environment["WINEPATH"] = replace_all("Z:" + join(on_path, ";Z:"), "/", "\\");
  } else {
    environment["PATH"] = join(on_path, ";");
  }
}

Strings library_folders_of_root(const fs::path& root, const OrOther<Arch>& arch) {
  if (is_folder(root / "conda-meta")) return {root / "lib"};
  return {root / "usr/lib" / linux_triple(arch), root / "lib" / linux_triple(arch), root / "usr/lib64",
          root / "usr/lib"};
}

Target choose_target(const RunOptions& options, const Build& build, const Layout& layout, const Host& machine,
                     Cache& cache) {
  require_runnable(build, machine);
  require_usable_options(options, machine);

  const bool is_other_arch = build.arch != machine.arch;
  Target target{.host = machine,
                .foreign = is_other_arch || build.os != machine.os,
                .prefix = words_of(options.launcher),
                .options = options};
  const bool emulated =
      !options.cpu.empty() || (is_other_arch && machine.os == Os::Linux && target.prefix.empty());
  if (target.foreign || emulated || !target.prefix.empty()) {
    target.host = {.os = build.os,
                   .arch = build.arch,
                   .cores = machine.cores,
                   .free_gigabytes = machine.free_gigabytes,
                   .emulated = emulated};
    if (!emulated && !is_other_arch && target.prefix.empty()) target.host.cpu = machine.cpu;
    target.slowdown = emulated ? 15 : 5;  // Rosetta translates a library at its first load
  }
  target.overrides = sort_out_overrides(
      {.emulated = emulated, .foreign = target.foreign, .library_folder = layout.library_folder});
  target.environment = target.overrides.removals;
  for (const auto& setting : target.overrides.of_package) target.environment[setting.name] = setting.value;
  const fs::path sysroot = options.sysroot.empty() ? layout.system_root : absolute_path(options.sysroot);
  if (emulated) start_through_emulator(target, is_other_arch ? sysroot : fs::path(), machine);
  if (build.os == Os::Windows) {
    prepare_for_windows(target, layout, machine, cache);
  } else if (!target.foreign && !sysroot.empty()) {
    start_through_root(target, sysroot, build.arch);
  }
  return target;
}

Strings cross_compiler_names(const Target& target) {
  if (!target.foreign || target.host.os == Os::MacOS) return {};
  // Debian's other variant has no std::thread.
  if (target.host.os == Os::Windows) return {"x86_64-w64-mingw32-g++-posix", "x86_64-w64-mingw32-g++"};
  return {linux_triple(target.host.arch) + "-g++"};
}

void require_cross_compiler(const Target& target, const Host& machine) {
  const Strings names = cross_compiler_names(target);
  const auto is_missing = [](const std::string& name) { return find_program(name).empty(); };
  if (names.empty() || !environment_variable("VERIFY_TORCH_CXX").empty() ||
      !std::all_of(names.begin(), names.end(), is_missing))
    return;
  refuse_platform(target.host.os, target.host.arch, machine,
                  target.wine ? "Install g++-mingw-w64-x86-64-posix, or give --worker, to run it under Wine; "
                              : "Install " + cross_compiler_package(target.host.arch) +
                                    ", or give --worker, to run it emulated; ");
}

}  // namespace vt
