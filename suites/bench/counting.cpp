#include "suites/bench/counting.h"

#include <array>
#include <cmath>

#include "harness/model/encoding.h"
#include "harness/model/error.h"
#include "harness/os/interrupt.h"
#include "harness/os/log.h"
#include "harness/os/machine.h"
#include "harness/protocol/channel.h"
#include "probes/host/host.h"
#include "suites/bench/contender.h"

namespace vt {
namespace {

using ReadCount = std::function<std::uint64_t(const Timing&)>;

// Stops at the first kernel that fails, as the others would fail alike.
CountsTaken count_in(Contender& worker, const Strings& kernels, const Counting& how, const ReadCount& read) {
  CountsTaken counts{{how}};
  const Progress progress("counting instructions");
  progress.show(0, "loading libtorch");
  try {
    worker.start();
  } catch (const std::runtime_error& error) {
    throw_if_interrupted();
    counts.problem = error.what();
    return counts;
  }
  counts.how.dispatch = worker.build().runtime.value().dispatch;
  counts.how.blas_kernels = worker.build().runtime.value().blas_kernels;
  for (const auto& id : kernels) {
    progress.show(static_cast<double>(counts.instructions.size()) / static_cast<double>(kernels.size()), id);
    const auto answer =
        worker.count(id, how.counter == Counter::Hardware ? channel::kInHardware : channel::kInCallgrind);
    const std::uint64_t instructions = answer ? read(*answer) : 0;
    if (instructions == 0) {
      counts.problem = answer ? "it gave no count" : worker.failures.at(id).message;
      break;
    }
    counts.instructions[id] = instructions;
  }
  return counts;
}

CountsTaken count_in_hardware(const Subject& subject, const WorkerFiles& files, const Strings& kernels) {
  Contender worker(subject, files, Contender::Role::Counted);
  const Host& host = subject.target.host;
  CountsTaken counts = count_in(worker, kernels, {Counter::Hardware, printable(host.cpu), host.isa},
                                [](const Timing& answer) { return std::llround(answer.instructions); });
  if (!counts.problem.empty())
    counts.problem = "the hardware counter is not available (" + counts.problem + ')';
  for (const auto& [kernel, failure] : worker.failures) {
    if (failure.is<Died>()) counts.deaths.push_back(failure);
  }
  return counts;
}

CountsTaken count_in_valgrind(const Subject& subject, const WorkerFiles& files, const Strings& kernels) {
  if (find_program("valgrind").empty())
    return {{}, "Valgrind is not installed", "Install Valgrind; scripts/run does so with apt."};
  // A user's own options for Valgrind could change what is counted.
  Strings tool{"valgrind", "--command-line-only=yes", "--quiet", "--vgdb=no"};
  Command probe{tool};
  probe.argv.insert(probe.argv.end(), {"--tool=none", subject.installation.probe()});
  const Host seen = probe_host({}, probe, kProbeTimeout);
  if (!seen.probe_error.empty())
    return {{}, "Valgrind does not work: " + seen.probe_error, "Try a newer Valgrind."};

  const TemporaryFolder folder(subject.cache.scratch());
  const std::string stem = folder.path() / "count";
  // The worker may be the child of a launcher.
  tool.insert(tool.end(), {"--tool=callgrind", "--instr-atstart=no", "--trace-children=yes",
                           "--callgrind-out-file=" + replace_all(stem, "%", "%%")});
  // The allocator's work is left out, since it varies with all that was allocated before, paths included.
  for (const std::string function : {"malloc", "posix_memalign", "free"})
    tool.push_back("--toggle-collect=" + function);
  tool.emplace_back("--collect-atstart=yes");
  Contender worker(subject, files, Contender::Role::Counted, tool);
  int dumps = 0;
  CountsTaken counts =
      count_in(worker, kernels, {Counter::Valgrind, printable(seen.cpu), seen.isa}, [&](const Timing&) {
        const std::string dump = read_if_present(stem + '.' + std::to_string(++dumps));
        return std::strtoull(between(dump, "\ntotals:", "\n").c_str(), nullptr, 10);
      });
  if (counts.problem.empty()) return counts;
  counts.problem = "Valgrind cannot run what runs natively: " + counts.problem;
  counts.fix =
      "Valgrind has no AVX-512 or SVE, which -march=native and OPENBLAS_CORETYPE can demand. Otherwise try a "
      "newer one.";
  return counts;
}

}  // namespace

Strings countable(Strings kernels) {
  std::erase_if(kernels, [](const std::string& id) { return id.ends_with("/threads") || id == kLoadKernel; });
  return kernels;
}

CountsTaken count_instructions(const Subject& subject, const WorkerFiles& files, const Strings& kernels,
                               const OrOther<Counter>& preferred) {
  if (subject.target.host.os != Os::Linux) return {{}, "instructions are counted only on Linux"};
  std::array counters{count_in_hardware, count_in_valgrind};
  if (preferred == Counter::Valgrind) std::swap(counters[0], counters[1]);
  CountsTaken first = counters[0](subject, files, kernels);
  if (first.problem.empty()) return first;
  CountsTaken second = counters[1](subject, files, kernels);
  append(second.deaths, first.deaths);
  if (second.problem.empty()) return second;
  CountsTaken& fuller = second.instructions.size() > first.instructions.size() ? second : first;
  return {fuller, first.problem + ", and " + second.problem, first.fix + second.fix, second.deaths};
}

}  // namespace vt
