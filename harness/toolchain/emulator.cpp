#include "harness/toolchain/emulator.h"

#include "harness/model/error.h"
#include "harness/model/version.h"
#include "harness/model/wording.h"
#include "harness/os/machine.h"
#include "harness/os/process.h"
#include "harness/os/run.h"

namespace vt {

Strings emulator_command(const OrOther<Arch>& arch, const std::string& wanted_model,
                         const fs::path& sysroot) {
  const std::string name = "qemu-" + gnu_name(arch);
  fs::path qemu = find_program(name);
  if (qemu.empty()) qemu = find_program(name + "-static");
  if (qemu.empty()) return {};
  std::string model = wanted_model.empty() ? "max" : wanted_model;
  // PyTorch's SVE kernels need 256-bit vectors, and the real pointer authentication is slow.
  if (arch == Arch::Arm64 && model == "max") model += ",sve256=on,pauth-impdef=on";
  // qemu has SME without SME2, and Arm's Compute Library then runs SME2 code. Asked
  // for no model, stay near Graviton 3. The property came with qemu 7.1.
  if (arch == Arch::Arm64 && wanted_model.empty()) {
    const std::string version = between(run_to_end({{qemu, "--version"}}, 20).output, "version ", " ");
    if (std::is_gteq(compare_versions(version, "7.1"))) model += ",sme=off";
  }
  Strings command{qemu, "-cpu", model};
  const Completed listing = run_to_end({{qemu, "-cpu", "help"}}, 20);
  const Strings known = split(listing.output, " \t\r\n");
  if (const std::string base = model.substr(0, model.find(',')); !is_one_of(base, known) || base == "help") {
    throw Unverified("--cpu " + base + " is no model of " + name + suggestion(base, known) + "; `" + name +
                     " -cpu help` lists them");
  }
  if (!sysroot.empty()) command.insert(command.end(), {"-L", sysroot});
  return command;
}

}  // namespace vt
