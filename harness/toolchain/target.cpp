#include "harness/toolchain/target.h"

#include "harness/model/error.h"
#include "harness/model/wording.h"
#include "harness/os/machine.h"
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
  if (!options.sysroot.empty() && !is_folder(options.sysroot))
    throw Unverified("--sysroot " + options.sysroot + " is no folder");
  if (const Strings launcher = words_of(options.launcher);
      !launcher.empty() && find_program(launcher[0]).empty())
    throw Unverified("--launcher: no such program as " + launcher[0]);
}

void start_through_emulator(Target& target, fs::path sysroot, const Host& machine) {
  const OrOther<Arch>& arch = target.host.arch;
  if (target.foreign && sysroot.empty() && is_folder("/usr/" + linux_triple(arch)))
    sysroot = "/usr/" + linux_triple(arch);
  const Strings emulator = emulator_command(arch, target.options.cpu, sysroot);
  if (emulator.empty() && !target.foreign)
    throw Unverified("--cpu needs qemu-" + gnu_name(arch) + ": install qemu-user");
  if (emulator.empty())
    refuse_platform(target.host.os, arch, machine,
                    "Install qemu-user and " + cross_compiler_package(arch) + " to run it emulated; ");
  target.prefix.insert(target.prefix.end(), emulator.begin(), emulator.end());
  target.host.cpu = target.options.cpu.empty() ? "max" : target.options.cpu;
}

}  // namespace

Command Target::command(const Strings& argv) const {
  Command command{prefix, environment};
  command.argv.insert(command.argv.end(), argv.begin(), argv.end());
  return command;
}

Command Target::command_in_own_arch(Strings argv) const {
  if (foreign && host.os == Os::MacOS) argv.insert(argv.begin(), {"/usr/bin/arch", '-' + host.arch.name()});
  return command(argv);
}

void Target::set_library_path(Strings folders) {
  environment[library_path_variable()] = folders.empty() ? std::nullopt : std::optional(join(folders, ":"));
  if (root_folders.empty()) return;
  folders.insert(folders.end(), root_folders.begin(), root_folders.end());
  prefix.back() =
      (prefix.back().starts_with("LD_LIBRARY_PATH=") ? "LD_LIBRARY_PATH=" : "") + join(folders, ":");
}

Strings library_folders_of_root(const fs::path& root, const OrOther<Arch>& arch) {
  if (is_folder(root / "conda-meta")) return {root / "lib"};
  return {root / "usr/lib" / linux_triple(arch), root / "lib" / linux_triple(arch), root / "usr/lib64",
          root / "usr/lib"};
}

Target choose_target(const RunOptions& options, const Build& build, const Layout& layout,
                     const Host& machine) {
  const bool mac = machine.os == Os::MacOS;
  if (build.os != machine.os || !build.arch.is_one_of({Arch::X86_64, Arch::Arm64}) ||
      (mac && build.arch == Arch::Arm64 && machine.real_arch() != Arch::Arm64))
    refuse_platform(build.os, build.arch, machine, "");
  require_usable_options(options, machine);

  Target target{.host = machine,
                .foreign = build.arch != machine.arch,
                .prefix = words_of(options.launcher),
                .options = options};
  const bool emulated = !options.cpu.empty() || (target.foreign && !mac && target.prefix.empty());
  if (target.foreign || emulated || !target.prefix.empty()) {
    target.host = {.os = machine.os, .arch = build.arch, .cores = machine.cores, .emulated = emulated};
    target.slowdown = emulated ? 15 : 5;  // Rosetta translates a library at its first load
  }
  target.overrides = sort_out_overrides({.emulated = emulated, .foreign = target.foreign});
  target.environment = target.overrides.removals;
  const fs::path sysroot = options.sysroot.empty() ? layout.system_root : absolute_path(options.sysroot);
  if (emulated) start_through_emulator(target, target.foreign ? sysroot : fs::path(), machine);
  if (!target.foreign && !sysroot.empty()) start_through_root(target, sysroot, build.arch);
  return target;
}

void require_cross_compiler(const Target& target, const Host& machine) {
  const OrOther<Arch>& arch = target.host.arch;
  if (!target.foreign || target.host.os != Os::Linux || !environment_variable("VERIFY_TORCH_CXX").empty() ||
      !find_program(linux_triple(arch) + "-g++").empty())
    return;
  refuse_platform(target.host.os, arch, machine,
                  "Install " + cross_compiler_package(arch) + ", or give --worker, to run it emulated; ");
}

}  // namespace vt
