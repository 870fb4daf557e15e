#include "harness/os/machine.h"
#include "harness/os/run.h"
#include "harness/supervisor/death.h"
#include "harness/supervisor/load_errors.h"
#include "suites/build/consumer.h"

namespace vt {
namespace {

constexpr double kImportTimeout = 120;  // with no .pyc files and a cold disk
constexpr double kTorchCompileTimeout = 600;
const std::string kPythonPrefix = "build/python/";

std::string remedy_for_python(const std::string& name) {
  static const StringMap remedies{
      {"shared-memory",
       "torch/bin/torch_shm_manager must be shipped, be executable, and find its libraries. DataLoader's "
       "workers need it."},
      {"distributed",
       "Build with libuv (USE_LIBUV=1), which TCPStore uses by default, and with Gloo's TCP transport."},
      {"compile", "torch.compile needs the package's headers and libraries, and its Python dependencies."}};
  return remedies.contains(name) ? remedies.at(name)
                                 : "Build with numpy installed (USE_NUMPY=1). A build against numpy 1 does "
                                   "not work with numpy 2.";
}

struct PythonRun {
  const Subject& subject;
  const Build& loaded;
  const Selection& selection;
  std::string python;

  [[nodiscard]] Result judge(const std::string& name, const std::string& answer) const {
    const std::string id = kPythonPrefix + name;
    const std::string message = answer.substr(std::min(answer.find(": ") + 2, answer.size()));
    if (name == "cmake-prefix") return check_cmake_prefix(subject, loaded, selection, message);
    if (answer.starts_with("pass")) return {id, Status::Pass, message};
    if (answer.starts_with("skip")) return {id, Status::Skip, message};
    if (answer.starts_with("other"))
      return {.id = id,
              .status = Status::Blocked,
              .message = message,
              .fix = "Look at LD_LIBRARY_PATH and LD_PRELOAD.",
              .cause = "python"};
    return {.id = id,
            .status = Status::Fail,
            .message = message,
            .fix = remedy_for_python(name),
            .cause = name.ends_with("-first") ? "numpy" : ""};
  }

  [[nodiscard]] Result explain(const std::string& name, const Outcome& outcome, double timeout) const {
    const bool is_import = name.ends_with("-first");
    Result result = explain_death(
        {outcome.exit, timeout, std::nullopt, outcome.output}, {kPythonPrefix + name},
        Occasion((is_import ? "in Python, importing " : "in Python, trying ") + name), subject.target);
    if (result.status == Status::Fail && outcome.exit.code != 0) {
      result.fix =
          "The Python package does not fit this interpreter or its libraries. Rebuild with this Python, and "
          "look for a second OpenMP runtime or BLAS that numpy brings.";
    }
    if (misses_library(outcome.output)) result.fix = remedy_in_the_build(outcome.output);
    if (contains(outcome.output, "torch_shm_manager")) result.fix = remedy_for_python("shared-memory");
    result.cause = "python";
    return result;
  }

  // In one process, since importing torch is slow. If that dies, each gets its own.
  [[nodiscard]] Results run(const Strings& names) const {
    Strings words{find_program(python), subject.installation.sources() / "suites/build/python_checks.py",
                  subject.layout.cpu_library};
    words.insert(words.end(), names.begin(), names.end());
    const double timeout =
        subject.target.timeout(names[0] == "compile" ? kTorchCompileTimeout : kImportTimeout);
    // A library may print on and on, after the answer too.
    StringMap answers;
    const Outcome outcome =
        run_to_end(subject.target.command_in_own_arch(words), timeout, [&](std::string_view output) {
          for (const auto& name : names) {
            if (contains(output, '<' + name + '>'))
              answers[name] = between(output, '<' + name + '>', "</" + name + '>');
          }
        });
    const bool is_whole = outcome.exit.ok() && answers.size() == names.size();
    const bool cannot_import = names[0] == "torch-first" && answers.empty();
    Results results;
    for (const auto& name : names) {
      if (is_whole) {
        results.push_back(judge(name, answers.at(name)));
      } else if (names.size() == 1 || (cannot_import && name == names[0])) {
        results.push_back(explain(name, outcome, timeout));
      } else if (!results.empty() && results[0].evidence.ending && names[0] == "torch-first") {
        results.push_back({.id = kPythonPrefix + name,
                           .status = Status::Blocked,
                           .message = "torch does not import",
                           .same_as = results[0].id});
      } else {
        append(results, run({name}));
      }
    }
    return results;
  }
};

}  // namespace

std::vector<OutsideChecks> python_checks(const Subject& subject, const Build& loaded,
                                         const Selection& selection, const std::string& python) {
  std::vector<OutsideChecks> tasks;
  if (python.empty()) return tasks;
  const PythonRun runner{subject, loaded, selection, python};
  for (Strings names : {Strings{"compile"},
                        {"torch-first", "shared-memory", "distributed", "cmake-prefix"},
                        {"numpy-first"}}) {
    std::erase_if(names, [&](const std::string& name) { return !selection.selects(kPythonPrefix + name); });
    if (names.empty()) continue;
    OutsideChecks& task =
        tasks.emplace_back(OutsideChecks{{}, [runner, names] { return runner.run(names); }});
    for (const auto& name : names) task.ids.push_back(kPythonPrefix + name);
    if (names[0] == "compile" && !selection.all_that_apply && !is_one_of(task.ids[0], selection.filters))
      task.run = [id = task.ids[0]] { return Results{{id, Status::Skip, "slow: --suite all runs it"}}; };
  }
  return tasks;
}

}  // namespace vt
