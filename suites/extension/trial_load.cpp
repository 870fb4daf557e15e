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
print('<ready>', flush=True)
try:
    for path in sys.argv[1:]: ctypes.CDLL(path)
except OSError as error:
    sys.stdout.buffer.write(os.fsencode(f'<refused>{error}</refused>'))
print('<done>', flush=True)
)";

struct LoadTrial {
  bool has_libtorch = false;
  std::string refusal{};
  std::optional<Death> death{};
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
    return {has_libtorch, events.load_error, left_early ? Death{.exit = {Ending::Exited}} : death};
  }
}

LoadTrial trial_in_python(const Strings& files, const Subject& subject, const std::string& python) {
  Strings words{find_program(python), "-c", kLoadInPython};
  words.insert(words.end(), files.begin(), files.end());
  const double timeout = subject.target.timeout(kTrialTimeout);
  LoadTrial trial;
  bool is_done = false;
  const Outcome outcome =
      run_to_end(subject.target.command_in_own_arch(words), timeout, [&](std::string_view output) {
        trial.has_libtorch |= contains(output, "<ready>");
        is_done |= contains(output, "<done>");
        if (contains(output, "<refused>")) trial.refusal = between(output, "<refused>", "</refused>");
      });
  if (!outcome.exit.ok() || !is_done) trial.death = {outcome.exit, timeout, std::nullopt, outcome.output};
  return trial;
}

Result judge_trial(const LoadTrial& trial, const std::string& library, const Subject& subject) {
  if (!trial.has_libtorch)
    return {"", Status::Skip, library + " was not tried, since libtorch itself does not load"};
  if (trial.refusal.empty()) {
    if (!trial.death) return {};
    Result result = explain_death(*trial.death, {}, "while " + library + " was loaded", subject.target);
    if (result.status == Status::Fail)
      result.fix =
          "The code that runs as it is loaded or unloaded failed; operators are registered there. Rebuild it "
          "against this libtorch.";
    return result;
  }
  const std::string symbol = between(trial.refusal, "undefined symbol: ", ",");
  const std::string words =
      symbol.empty() ? trial.refusal : replace_all(trial.refusal, symbol, readable_symbol(symbol));
  // torch's own libraries were looked for before.
  if (misses_library(words) || !remedy_on_this_host(words, subject.layout).empty())
    return {"", Status::Warn, library + " cannot be loaded on this machine: " + words,
            "Install what it depends on, or try it where that is installed."};
  return {"", Status::Fail, library + " does not load: " + words,
          "Rebuild it against this libtorch, and link it with each library that it uses."};
}

}  // namespace

Result try_loading(const Extension& extension, const std::vector<LibraryToLoad>& libraries,
                   const Subject& subject, const WorkerFiles& worker, const std::string& python) {
  const bool is_packed = extension.package.kind == Package::Kind::Archive;
  const Lease unpacked = is_packed ? unpacked_copy(extension.path, subject.cache) : Lease();
  Results trials(libraries.size());
  std::vector<std::function<void()>> tasks;
  for (std::size_t i = 0; i < libraries.size(); ++i) {
    Strings files;
    for (const auto& path : libraries[i].paths)
      files.push_back(extension.package.kind == Package::Kind::SingleFile
                          ? extension.path
                          : (is_packed ? unpacked.path : extension.package.root) / path);
    const std::string& name = libraries[i].paths.back();
    const bool needs_python = libraries[i].needs_python;
    if (!is_file(files.back()) || (needs_python && python.empty())) {
      trials[i] = {"", Status::Skip,
                   name + (is_file(files.back()) ? " was not tried: it needs --python"
                                                 : " was not tried: it is in an inner archive")};
      continue;
    }
    tasks.emplace_back([&, files, i, needs_python] {
      trials[i] = judge_trial(
          needs_python ? trial_in_python(files, subject, python) : trial_in_worker(files, subject, worker),
          name, subject);
    });
  }
  run_in_parallel(tasks, subject.target.jobs(), [] {});

  Result result{extension.id("load"), Status::Skip};
  Strings lines;
  for (const Status status : {Status::Fail, Status::Blocked, Status::Warn, Status::Pass, Status::Skip}) {
    if (count(trials, status) == 0) continue;
    if (lines.empty()) result.status = status;
    if (status == Status::Pass) lines.push_back("loaded " + count_of(count(trials, status), "library"));
    for (const auto& trial : trials) {
      if (trial.status == status && status != Status::Pass) lines.push_back(trial.message);
      if (trial.status == status && result.fix.empty()) result.fix = trial.fix;
    }
  }
  result.message = join(lines, "\n");
  return result;
}

}  // namespace vt
