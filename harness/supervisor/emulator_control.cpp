#include "harness/supervisor/emulator_control.h"

#include <fstream>

#include "harness/model/host_levels.h"
#include "harness/os/run.h"
#include "probes/host/host.h"

namespace vt {
namespace {

// Each takes an emulated run of its own.
constexpr std::size_t kMostTraced = 12;

bool gets_gathers_wrong(const Target& target, const WorkerFiles& files) {
  const Command probe = target.command({files.probe(), "--try-gather"});
  return contains(run_to_end(probe, kProbeTimeout * target.slowdown).output, "gather=wrong");
}

// "vgatherdps %ymm0, 0x520(%rax, %ymm4, 4), %ymm2"
bool has_gather_by_register_4(const fs::path& trace) {
  std::ifstream lines(trace.string());
  for (std::string line; std::getline(lines, line);) {
    if (contains(line, "gather") && contains(between(line, "(", ")"), "mm4,")) return true;
  }
  return false;
}

// The same kernels as on the emulated CPU, as far as variables can choose them.
Target on_real_cpu(const Subject& subject, const Host& machine) {
  RunOptions options = subject.target.options;
  options.cpu.clear();
  Target target = choose_target(options, subject.build, subject.layout, machine, subject.cache);
  target.host = subject.target.host;
  target.host.emulated = false;
  target.runs_large_cases = subject.target.runs_large_cases;
  target.environment.insert(subject.target.environment.begin(), subject.target.environment.end());
  target.environment["ATEN_CPU_CAPABILITY"] = "avx2";
  target.environment["ONEDNN_MAX_CPU_ISA"] = target.environment["MKL_ENABLE_INSTRUCTIONS"] = "AVX2";
  return target;
}

bool runs_such_a_gather(const Observation& fault, const Subject& subject, Rounds& rounds) {
  const TemporaryFolder traces(subject.cache.scratch());
  Target traced = subject.target;
  traced.environment["QEMU_LOG"] = "in_asm";
  traced.environment["QEMU_LOG_FILENAME"] = traces.path() / "%d";
  rounds.repeat(traced, filters_for({fault}));
  const auto files = entries_of(traces.path());
  return std::any_of(files.begin(), files.end(), has_gather_by_register_4);
}

}  // namespace

void control_for_emulator(const Subject& subject, const WorkerFiles& files, const Observations& faults,
                          Rounds& rounds) {
  const Target& target = subject.target;
  // An illegal instruction is what --cpu is there to find.
  Observations suspects = faults;
  std::erase_if(suspects, [](const Observation& fault) {
    return fault.worker_id.empty() || fault.ending() == Ending::IllegalInstruction;
  });
  if (suspects.empty() || !target.host.emulated || !target.host.isa.contains("avx2") ||
      !gets_gathers_wrong(target, files))
    return;
  const Host machine = probe_host(this_machine(), {{subject.installation.probe()}}, kProbeTimeout);
  if (!why_host_lacks(Level::Avx2, machine).empty()) {
    for (const auto& fault : suspects) {
      rounds.observations.push_back({.id = fault.id,
                                     .outcome = Remark{},
                                     .fix = "This qemu gets some gathers wrong: try a newer one first. "});
    }
    return;
  }
  const Target real = on_real_cpu(subject, machine);
  const std::string change = "on the real CPU, and runs a gather instruction that this qemu gets wrong";
  suspects = rounds.try_change(real, suspects, filters_for(suspects), change);
  suspects.resize(std::min(suspects.size(), kMostTraced));
  std::erase_if(suspects,
                [&](const Observation& fault) { return !runs_such_a_gather(fault, subject, rounds); });
  if (suspects.empty()) return;
  rounds.try_change(
      real, suspects, filters_for(suspects), change,
      "The cause is qemu, not the build: it ignores a gather's index in register ymm4. Use a newer "
      "qemu, or --waive these checks.");
}

}  // namespace vt
