#include "probes/host/host.h"

#include "harness/model/error.h"
#include "harness/os/interrupt.h"
#include "harness/os/log.h"
#include "harness/os/machine.h"
#include "harness/os/run.h"

namespace vt {
namespace {

// Returns why it failed, or "".
std::string run_probe(Host& host, const Command& probe, double timeout) try {
  const Completed outcome = run_to_end(probe, timeout);
  const Strings lines = split(outcome.output, "\r\n");
  if (!outcome.exit.ok() || !is_one_of("complete=1", lines)) {
    return "the CPU probe " + outcome.exit.describe() +
           (lines.empty() ? "" : ": " + last_lines(outcome.output, 1));
  }
  for (const auto& line : lines) {
    const std::string value = trim(between(line, "=", "\n"));
    if (line.starts_with("isa=")) host.isa.insert(value);
    if (line.starts_with("arch=")) host.arch = parse_arch(value);
    if (line.starts_with("os_version=")) host.os_version = value;
    if (line.starts_with("cpu=") && !host.emulated && !value.empty()) host.cpu = value;
    if (line.starts_with("wine=")) host.wine = value;
    if (line == "translated=1") host.translated = true;
    if (line == "traps_cpuid=1") host.can_trap_cpuid = true;
  }
  return "";
} catch (const Unverified& error) {
  throw_if_interrupted();
  return error.what();
}

}  // namespace

Host this_machine() {
  return {.os = own_os(),
          .arch = own_arch(),
          .cores = usable_cores(),
          .free_gigabytes = static_cast<double>(free_memory()) / 1e9};
}

Host probe_host(Host host, const Command& probe, double timeout) {
  host.probe_error = run_probe(host, probe, timeout);
  if (host.probe_error.empty()) return host;
  log_debug(host.probe_error + "; asking the CPU without cpuinfo");
  Command plain = probe;
  plain.argv.emplace_back("--without-cpuinfo");
  host.probe_error = run_probe(host, plain, timeout);
  return host;
}

}  // namespace vt
