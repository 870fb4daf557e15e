#include "harness/toolchain/target.h"

#include "harness/model/error.h"
#include "harness/model/version.h"
#include "harness/model/wording.h"
#include "harness/os/machine.h"
#include "probes/script/shell_words.h"

namespace vt {
namespace {

// These choose a library's kernels without asking the CPU. They are kept on the real CPU, where
// somebody may have set them for a reason, and dropped on an emulated one, which may lack the kernels.
const Strings kKernelOverrides{"OPENBLAS_CORETYPE",  "MKL_CBWR",           "MKL_ENABLE_INSTRUCTIONS",
                               "MKL_DEBUG_CPU_TYPE", "ONEDNN_MAX_CPU_ISA", "DNNL_MAX_CPU_ISA",
                               "MKLDNN_MAX_CPU_ISA", "BLIS_ARCH_TYPE",     "FBGEMM_ENABLE_INSTRUCTIONS"};
const Strings kLibraryOverrides{"LD_PRELOAD", "DYLD_INSERT_LIBRARIES", "MKL_THREADING_LAYER",
                                "KMP_DUPLICATE_LIB_OK"};
// With these a healthy build would fail a check.
const Strings kAlwaysDropped{"ATEN_CPU_CAPABILITY",
                             "OMP_THREAD_LIMIT",
                             "OMP_DYNAMIC",
                             "OMP_MAX_ACTIVE_LEVELS",
                             "OMP_STACKSIZE",
                             "GOMP_STACKSIZE",
                             "KMP_STACKSIZE",
                             "KMP_LIBRARY",
                             "KMP_ALL_THREADS",
                             "KMP_DEVICE_THREAD_LIMIT",
                             "ONEDNN_DEFAULT_FPMATH_MODE",
                             "DNNL_DEFAULT_FPMATH_MODE",
                             "MKL_BLAS_COMPUTE_MODE",
                             "MKL_INTERFACE_LAYER",
                             "PYTORCH_ENABLE_MPS_FALLBACK"};

Strings words_of(const std::string& command) {
  const Variables none;
  Strings words;
  for (const auto& word : ShellScanner(command, true, none).next_command().words) words.push_back(word.text);
  return words;
}

void settle_environment(Target& target) {
  const auto sort_out = [&](const Strings& names, bool drop) {
    for (const auto& name : names) {
      const std::string value = environment_variable(name);
      if (drop) target.environment[name] = std::nullopt;
      if (!value.empty())
        (drop ? target.overrides_dropped : target.overrides_obeyed).push_back(name + '=' + value);
    }
  };
  sort_out(kAlwaysDropped, true);
  sort_out(kKernelOverrides, target.host.emulated);
  sort_out(kLibraryOverrides, target.foreign);
  // A filter or a shard meant for another program would drop checks.
  for (const auto& name : environment_names()) {
    if (name.starts_with("GTEST_") || name.starts_with("BENCHMARK_") || name == "TESTBRIDGE_TEST_ONLY" ||
        name == "XML_OUTPUT_FILE") {
      target.environment[name] = std::nullopt;
    }
  }
}

// A root of the host's own architecture needs no emulator: its dynamic loader runs its libraries.
void start_through_root(Target& target, const fs::path& root, const std::string& triple) {
  fs::path loader;
  for (const std::string& name :
       {"usr/lib/" + triple, "lib/" + triple, std::string("usr/lib64"), std::string("usr/lib")}) {
    target.root_folders.push_back(root / name);
    if (const auto found = expand(root / name, "ld-linux*.so.*"); loader.empty() && !found.empty())
      loader = found[0];
  }
  const Strings words =
      loader.empty() ? Strings{"env", "LD_LIBRARY_PATH="} : Strings{loader, "--library-path", ""};
  target.prefix.insert(target.prefix.end(), words.begin(), words.end());
  target.set_library_path(split(environment_variable(target.library_path_variable()), ":"));
}

Strings emulator_command(const Request& request, const Target& target, const fs::path& sysroot) {
  const std::string name = "qemu-" + gnu_name(target.host.arch);
  fs::path qemu = find_program(name);
  if (qemu.empty()) qemu = find_program(name + "-static");
  if (qemu.empty()) return {};
  std::string model = request.cpu.empty() ? "max" : request.cpu;
  // PyTorch's SVE kernels need 256-bit vectors, and the real pointer authentication is slow.
  if (target.host.arch == Arch::Arm64 && model == "max") model += ",sve256=on,pauth-impdef=on";
  // qemu has SME without SME2, and Arm's Compute Library then runs SME2 code. Asked
  // for no model, stay near Graviton 3. The property came with qemu 7.1.
  if (target.host.arch == Arch::Arm64 && request.cpu.empty()) {
    const std::string version = between(run_to_end({{qemu, "--version"}}, 20).output, "version ", " ");
    if (std::is_gteq(compare_versions(version, "7.1"))) model += ",sme=off";
  }
  Strings command{qemu, "-cpu", model};
  const Outcome listing = run_to_end({{qemu, "-cpu", "help"}}, 20);
  const Strings known = split(listing.output, " \t\r\n");
  if (const std::string base = model.substr(0, model.find(',')); !is_one_of(base, known) || base == "help") {
    throw Unverified("--cpu " + base + " is no model of " + name + suggestion(base, known) + "; `" + name +
                     " -cpu help` lists them");
  }
  if (!sysroot.empty()) command.insert(command.end(), {"-L", sysroot});
  return command;
}

}  // namespace

const Strings& kernel_override_variables() { return kKernelOverrides; }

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

Target choose_target(const Request& request, const Build& build, const Layout& layout, const Host& machine) {
  const OrOther<Arch> real_arch = machine.translated ? Arch::Arm64 : machine.arch;
  const auto refuse = [&](const std::string& remedy) {
    throw CannotRunHere("this libtorch is for " + build.arch.name() + ' ' + os_title(build.os) +
                        "; this host is " + real_arch.name() + ' ' + os_title(machine.os) + ". " + remedy +
                        "--suite audit checks it without running it");
  };
  const bool mac = machine.os == Os::MacOS;
  if (build.os != machine.os || !build.arch.is_one_of({Arch::X86_64, Arch::Arm64}) ||
      (mac && build.arch == Arch::Arm64 && real_arch != Arch::Arm64))
    refuse("");
  if (mac && !request.cpu.empty())
    throw Unverified(
        "--cpu needs qemu-user, which runs only on Linux. On Apple silicon, an x86_64 build runs through "
        "Rosetta");
  if (!request.sysroot.empty() && !is_folder(request.sysroot))
    throw Unverified("--sysroot " + request.sysroot + " is no folder");

  Target target;
  target.host = machine;
  target.foreign = build.arch != machine.arch;
  target.prefix = words_of(request.launcher);
  if (!target.prefix.empty() && find_program(target.prefix[0]).empty())
    throw Unverified("--launcher: no such program as " + target.prefix[0]);
  const bool emulated = !request.cpu.empty() || (target.foreign && !mac && target.prefix.empty());
  if (target.foreign || emulated || !target.prefix.empty()) {
    target.host = {.os = machine.os, .arch = build.arch, .cores = machine.cores, .emulated = emulated};
    target.slowdown = emulated ? 15 : 5;  // Rosetta translates a library at its first load
  }
  const std::string triple = gnu_name(build.arch) + "-linux-gnu";
  fs::path sysroot = request.sysroot.empty() ? layout.system_root : absolute_path(request.sysroot);
  const fs::path native_root = target.foreign ? fs::path() : std::exchange(sysroot, {});
  if (emulated) {
    if (target.foreign && sysroot.empty() && is_folder("/usr/" + triple)) sysroot = "/usr/" + triple;
    const Strings emulator = emulator_command(request, target, sysroot);
    if (emulator.empty() && !target.foreign)
      throw Unverified("--cpu needs qemu-" + gnu_name(build.arch) + ": install qemu-user");
    if (emulator.empty())
      refuse("Install qemu-user and g++-" + replace_all(triple, "_", "-") + " to run it emulated; ");
    target.prefix.insert(target.prefix.end(), emulator.begin(), emulator.end());
    target.host.cpu = request.cpu.empty() ? "max" : request.cpu;
  }
  if (!native_root.empty()) start_through_root(target, native_root, triple);
  if (target.foreign && !mac && request.worker.empty() && environment_variable("VERIFY_TORCH_CXX").empty() &&
      find_program(triple + "-g++").empty()) {
    refuse("Install g++-" + replace_all(triple, "_", "-") + ", or give --worker, to run it emulated; ");
  }
  settle_environment(target);
  return target;
}

Strings find_compiler(const Target& target) {
  const bool cross = target.foreign && target.host.os == Os::Linux;
  for (const char* variable : {"VERIFY_TORCH_CXX", "CXX"}) {
    Strings words = words_of(environment_variable(variable));
    if (is_file(environment_variable(variable))) words = {environment_variable(variable)};
    if (words.empty() || (cross && variable == std::string("CXX"))) continue;
    if (find_program(words[0]).empty())
      throw Unverified(variable + (" names " + words[0]) + ", which is no program here");
    words[0] = find_program(words[0]);
    // The worker must run on every CPU, and compute its references exactly.
    std::erase_if(words, [](const std::string& word) {
      return any_glob_matches({"-march=*", "-mcpu=*", "-mavx*", "-mfma", "-O*", "-ffast-math"}, word);
    });
    return words;
  }
  for (const auto& name :
       cross ? Strings{gnu_name(target.host.arch) + "-linux-gnu-g++"} : Strings{"c++", "g++", "clang++"}) {
    if (const auto path = find_program(name); !path.empty()) return {path};
  }
  throw Unverified(
      "no C++ compiler is on PATH: install g++ or clang, set CXX, or give a --worker that --save-worker made "
      "elsewhere");
}

Environment clean_build_environment() {
  Environment environment{{"LC_ALL", "C"}, {"NINJA_STATUS", "[%f/%t] "}};
  const Strings patterns{"CMAKE_*",
                         "CC",
                         "CXX",
                         "C*FLAGS",
                         "LDFLAGS",
                         "MAKEFLAGS",
                         "MFLAGS",
                         "MAKELEVEL",
                         "CPATH",
                         "C*_INCLUDE_PATH",
                         "TORCH_INSTALL_PREFIX",
                         "MACOSX_DEPLOYMENT_TARGET",
                         "DESTDIR"};
  for (const auto& name : environment_names()) {
    if (any_glob_matches(patterns, name)) environment[name] = std::nullopt;
  }
  return environment;
}

std::string build_tool() { return find_program("ninja").empty() ? "make" : "ninja"; }

Strings cmake_configure_command(const Target& target, const fs::path& source, const fs::path& build) {
  const Strings compiler = find_compiler(target);
  if (find_program("cmake").empty() || find_program(build_tool()).empty()) {
    throw Unverified(
        "compiling the worker needs cmake, and ninja or make: install them, or give a --worker that "
        "--save-worker made elsewhere");
  }
  Strings command{"cmake",
                  "-S",
                  source,
                  "-B",
                  build,
                  "-G",
                  build_tool() == "ninja" ? "Ninja" : "Unix Makefiles",
                  "--no-warn-unused-cli",
                  "-DCMAKE_CXX_COMPILER=" + join(compiler, ";")};
  if (target.host.os == Os::MacOS) {
    command.push_back("-DCMAKE_OSX_ARCHITECTURES=" + target.host.arch.name());
  } else if (target.foreign) {
    command.insert(command.end(),
                   {"-DCMAKE_SYSTEM_NAME=Linux", "-DCMAKE_SYSTEM_PROCESSOR=" + gnu_name(target.host.arch)});
  }
  return command;
}

}  // namespace vt
