#pragma once

// How code for the build's platform is started on this machine.

#include "harness/model/facts.h"
#include "harness/model/request.h"
#include "harness/toolchain/overrides.h"
#include "harness/toolchain/wine.h"
#include "probes/install/locate.h"

namespace vt {

struct Target {
  Host host;             // still to be probed, where `foreign` or `prefix` is set
  bool foreign = false;  // not this program's own architecture and system
  Strings prefix;        // the launcher and the emulator
  Strings root_folders;  // of a root whose loader ends the prefix
  Strings dll_folders;   // where Windows looks for a DLL that is not beside its user
  std::shared_ptr<const WinePrefix> wine;
  Environment environment;
  Overrides overrides;
  RunOptions options;
  double slowdown = 1;          // for the default timeouts
  bool keeps_real_cpu = false;  // then a level governs only ATen's own kernels
  bool runs_large_cases = true;

  [[nodiscard]] Command command(const Strings& argv) const;
  // For a program of the user's, which may be universal and would then start in our own architecture.
  [[nodiscard]] Command command_in_own_arch(Strings argv) const;
  [[nodiscard]] std::string library_path_variable() const {
    if (host.os == Os::Windows) return "";  // nothing comes before a DLL's own folder
    return host.os == Os::MacOS ? "DYLD_LIBRARY_PATH" : "LD_LIBRARY_PATH";
  }
  [[nodiscard]] bool has_cases() const;
  // Of the build under test, by one that it is compared with. The user's libraries were made for the first.
  void take_cases_of(const Target& other);
  void set_library_path(Strings folders);
  // They come after Windows's own folder, and before all others.
  void add_dll_folders(const Strings& folders);
  [[nodiscard]] double timeout(double usual) const {
    return options.timeout > 0 ? options.timeout : usual * slowdown;
  }
  [[nodiscard]] int jobs() const { return options.jobs > 0 ? options.jobs : host.cores; }
};

// Thrown before any compiler runs, when this host cannot run the build.
struct CannotRunHere : std::runtime_error {
  using std::runtime_error::runtime_error;
};

// Of a distribution's root, or of a conda environment.
Strings library_folders_of_root(const fs::path& root, const OrOther<Arch>& arch);
Target choose_target(const RunOptions& options, const Build& build, const Layout& layout, const Host& machine,
                     Cache& cache);
// The usual names of the compiler for a foreign build, or none where the native one serves.
Strings cross_compiler_names(const Target& target);
// Throws CannotRunHere for a foreign build if there is no compiler for it.
void require_cross_compiler(const Target& target, const Host& machine);

}  // namespace vt
