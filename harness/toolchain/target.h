#pragma once

// How code for the build's platform is compiled and started on this machine.

#include "harness/model/facts.h"
#include "harness/model/request.h"
#include "harness/os/process.h"
#include "probes/install/locate.h"

namespace vt {

struct Target {
  Host host;             // still to be probed, where `foreign` or `prefix` is set
  bool foreign = false;  // not this program's own architecture
  Strings prefix;        // the launcher and the emulator
  Strings root_folders;  // of a root whose loader ends the prefix
  Environment environment;
  Strings overrides_obeyed;  // NAME=VALUE
  Strings overrides_dropped;
  double slowdown = 1;  // for the default timeouts

  [[nodiscard]] Command command(const Strings& argv) const;
  // For a program of the user's, which may be universal and would then start in our own architecture.
  [[nodiscard]] Command command_in_own_arch(Strings argv) const;
  [[nodiscard]] std::string library_path_variable() const {
    return host.os == Os::MacOS ? "DYLD_LIBRARY_PATH" : "LD_LIBRARY_PATH";
  }
  void set_library_path(Strings folders);
  [[nodiscard]] double timeout(const Request& request, double usual) const {
    return request.timeout > 0 ? request.timeout : usual * slowdown;
  }
};

// Thrown before any compiler runs, when this host cannot run the build.
struct CannotRunHere : std::runtime_error {
  using std::runtime_error::runtime_error;
};

// The variables that choose a library's kernels without asking the CPU.
const Strings& kernel_override_variables();

Target choose_target(const Request& request, const Build& build, const Layout& layout, const Host& machine);

// The command that compiles C++ for the target. Throws Unverified if there is none.
Strings find_compiler(const Target& target);
// Removes what a surrounding build would pass on to ours: its flags, toolchain and job server.
Environment clean_build_environment();
// ninja, or else make.
std::string build_tool();
// CMake with a generator and the compiler. Throws Unverified if a tool is missing.
Strings cmake_configure_command(const Target& target, const fs::path& source, const fs::path& build);

}  // namespace vt
