#include "suites/extension/trial_load.h"

#include "harness/model/wording.h"
#include "harness/os/machine.h"
#include "harness/os/run.h"
#include "harness/protocol/channel.h"
#include "harness/supervisor/launcher.h"
#include "harness/supervisor/load_errors.h"
#include "probes/binary/symbol_names.h"
#include "probes/package/archive.h"

namespace vt {
namespace {

constexpr double kTrialTimeout = 120;  // for an import with no .pyc files and a cold disk

// As torch.ops.load_library does.
constexpr const char* kLoadInPython = R"(
import ctypes, os, sys
sys.path = [p for p in sys.path if p]
import torch
def state(least=sys.float_info.min, one=1.0, epsilon=sys.float_info.epsilon):
    if os.name == 'posix' and getattr(ctypes.CDLL(None), 'fegetexcept', int)() > 0:
        return 'floating-point exceptions trap'
    if least / 2 == 0:
        return 'subnormal numbers are flushed to zero'
    return '' if one + epsilon / 4 == one < one + epsilon * 0.75 else 'the rounding mode is no longer to nearest'
before = state()
print('<ready>', flush=True)
try:
    for path in sys.argv[1:]: ctypes.CDLL(path)
except OSError as error:
    sys.stdout.buffer.write(os.fsencode(f'<refused>{error}</refused>'))
if state() != before:
    print(f'<changed>{state()}</changed>')
print('<done>', flush=True)
)";

struct LoadTrial {
  bool has_libtorch = false;
  std::string refusal{};
  std::optional<Death> death{};
  std::string float_state{};  // how the extension changed it
};

LoadTrial trial_in_worker(const Strings& files, const Subject& subject, const WorkerFiles& worker_files) {
  Launcher launcher(subject, worker_files);
  while (true) {
    Worker worker(launcher.command_to_load(files));
    const auto death = worker.wait_for_exit(subject.target.timeout(kTrialTimeout));
    const EventStream& events = worker.events();
    const bool has_libtorch =
        events.last_opened.empty() ? false : !launcher.is_part_of_libtorch(events.last_opened);
    if (!has_libtorch && launcher.adapt_to(events)) continue;
    const bool left_early = !death && events.last_opened != channel::kAllLoaded;
    LoadTrial trial{has_libtorch, events.load_error, left_early ? Death{.exit = {Ending::Exited}} : death};
    for (const auto& [file, change] : events.float_states) {
      if (!launcher.is_part_of_libtorch(file)) trial.float_state = change;
    }
    return trial;
  }
}

LoadTrial trial_in_python(const Strings& files, const Subject& subject, const std::string& python) {
  Strings words{find_program(python), "-c", kLoadInPython};
  words.insert(words.end(), files.begin(), files.end());
  const double timeout = subject.target.timeout(kTrialTimeout);
  LoadTrial trial;
  bool is_done = false;
  const Completed outcome =
      run_to_end(subject.target.command_in_own_arch(words), timeout, [&](std::string_view output) {
        trial.has_libtorch |= contains(output, "<ready>");
        is_done |= contains(output, "<done>");
        if (contains(output, "<changed>")) trial.float_state = between(output, "<changed>", "</changed>");
        if (contains(output, "<refused>")) trial.refusal = between(output, "<refused>", "</refused>");
      });
  if (!outcome.exit.ok() || !is_done) trial.death = {outcome.exit, timeout, std::nullopt, outcome.output};
  return trial;
}

// The library that the dynamic loader did not find.
std::string name_missed_in(const std::string& refusal) {
  if (contains(refusal, "Library not loaded: "))
    return file_name(between(refusal, "Library not loaded: ", "\n"));
  return file_name(refusal.substr(0, refusal.find(": cannot open shared object")));
}

Observation assess_trial(const LoadTrial& trial, const std::string& library, const fs::path& file,
                         const Subject& subject) {
  if (!trial.has_libtorch && (!trial.refusal.empty() || !trial.death))
    return {"", kUnknown, library + " was not tried, since libtorch itself does not load: " + trial.refusal};
  if (!trial.has_libtorch) {
    Observation observation =
        explain_death(*trial.death, {}, "while libtorch itself was loading", subject.target);
    observation.relies_on = {"build/load", "build/python/*"};
    return observation;
  }
  if (trial.refusal.empty() && trial.death) {
    Observation observation =
        explain_death(*trial.death, {}, "while " + library + " was loaded", subject.target);
    observation.fix =
        "The code that runs as it is loaded or unloaded failed; operators are registered there. Rebuild it "
        "against this libtorch.";
    return observation;
  }
  if (!trial.float_state.empty())
    return {
        "", kUnmet, "once " + library + " is loaded, " + trial.float_state + " for the whole process",
        "It, or a library that it needs, was linked with -ffast-math, -Ofast or -mdaz-ftz, or changes the "
        "state in an initialiser. Relink it without."};
  if (trial.refusal.empty()) return {};
  if (const fs::path beside = file.parent_path() / name_missed_in(trial.refusal);
      misses_library(trial.refusal) && is_file(beside))
    return {"", kUnmet, library + " cannot reach " + beside.filename().string() + ", which lies beside it",
            kGiveSearchPath};
  const std::string symbol = between(trial.refusal, "undefined symbol: ", ",");
  const std::string words =
      symbol.empty() ? trial.refusal : replace_all(trial.refusal, symbol, readable_symbol(symbol));
  // torch's own libraries were looked for before.
  if (misses_library(words) || !remedy_on_this_host(words, subject.layout).empty())
    return {"", kUnknown, library + " cannot be loaded on this machine: " + words,
            "Install what it depends on, or try it where that is installed."};
  return {"", kUnmet, library + " does not load: " + words,
          "Rebuild it against this libtorch, and link it with each library that it uses."};
}

}  // namespace

Lease unpack_if_need_be(const Extension& extension, Cache& cache) {
  return extension.package.kind == Package::Kind::Archive ? unpacked_copy(extension.path, cache) : Lease();
}

Strings files_to_load(const Extension& extension, const LibraryToLoad& library, const Lease& unpacked) {
  const Package& package = extension.package;
  Strings files;
  for (const auto& path : library.paths)
    files.push_back(package.kind == Package::Kind::SingleFile
                        ? extension.path
                        : (package.kind == Package::Kind::Archive ? unpacked.path : package.root) / path);
  return files;
}

Observation try_loading(const Extension& extension, const std::vector<LibraryToLoad>& libraries,
                        const Subject& subject, const WorkerFiles& worker, const std::string& python) {
  const Lease unpacked = unpack_if_need_be(extension, subject.cache);
  Observations trials(libraries.size());
  std::vector<std::function<void()>> tasks;
  for (std::size_t i = 0; i < libraries.size(); ++i) {
    const Strings files = files_to_load(extension, libraries[i], unpacked);
    const std::string& name = libraries[i].paths.back();
    const bool needs_python = libraries[i].needs_python;
    if (!is_file(files.back()) || (needs_python && python.empty())) {
      trials[i] = {"", kSkipped,
                   name + (is_file(files.back()) ? " was not tried: it needs --python"
                                                 : " was not tried: it is in an inner archive")};
      continue;
    }
    tasks.emplace_back([&, files, i, needs_python] {
      trials[i] = assess_trial(
          needs_python ? trial_in_python(files, subject, python) : trial_in_worker(files, subject, worker),
          name, files.back(), subject);
    });
  }
  run_in_parallel(tasks, subject.target.jobs(), [] {});

  const auto weight = [](const Observation& trial) {
    return std::tuple(trial.is_fault() && trial.obstacle == Obstacle::None, trial.is_fault(),
                      trial.is(NotRun::Why::Unknown), trial.is<Right>());
  };
  std::stable_sort(trials.begin(), trials.end(),
                   [&](const Observation& a, const Observation& b) { return weight(a) > weight(b); });
  const auto loaded =
      std::count_if(trials.begin(), trials.end(), [](const Observation& one) { return one.is<Right>(); });
  Strings lines;
  for (const auto& trial : trials) {
    const std::string line = trial.is<Right>() ? "loaded " + count_of(loaded, "library") : trial.message;
    if (!is_one_of(line, lines)) lines.push_back(line);
  }
  Observation worst = trials.at(0);
  worst.id = extension.id("load");
  worst.message = join(lines, "\n");
  return worst;
}

}  // namespace vt
