#include "harness/os/machine.h"
#include "harness/os/run.h"
#include "harness/supervisor/death.h"
#include "suites/build/consumer.h"

namespace vt {
namespace {

constexpr double kImportTimeout = 120;  // with no .pyc files and a cold disk

Result check_import(const Subject& subject, const fs::path& python, const std::string& id,
                    const std::string& order) {
  const fs::path script = subject.installation.sources() / "suites/build/import_check.py";
  const Command command =
      subject.target.command_in_own_arch({python, script, order, subject.layout.cpu_library});
  const double timeout = subject.target.timeout(kImportTimeout);
  // A library may print on and on, after the answer too.
  std::string answer;
  const Outcome outcome = run_to_end(command, timeout, [&](std::string_view output) {
    if (contains(output, "<answer>")) answer = between(output, "<answer>", "</answer>");
  });
  if (answer.empty() || !outcome.exit.ok()) {
    Result result = explain_death({outcome.exit, timeout, std::nullopt, outcome.output}, {id},
                                  Occasion("in Python, importing " + order), subject.target);
    if (result.status == Status::Fail && outcome.exit.code != 0) {
      result.fix =
          "The Python package does not fit this interpreter or its libraries. Rebuild with this Python, and "
          "look for a second OpenMP runtime or BLAS that numpy brings.";
    }
    result.cause = "python";
    return result;
  }
  const std::string message = between(answer, ": ", "</answer>");
  if (answer.starts_with("pass")) return {id, Status::Pass, message};
  if (answer.starts_with("skip")) return {id, Status::Skip, message};
  if (answer.starts_with("other"))
    return {.id = id,
            .status = Status::Blocked,
            .message = message,
            .fix = "Look at LD_LIBRARY_PATH and LD_PRELOAD.",
            .cause = "python"};
  return {
      .id = id,
      .status = Status::Fail,
      .message = message,
      .fix = "Build with numpy installed (USE_NUMPY=1). A build against numpy 1 does not work with numpy 2.",
      .cause = "numpy"};
}

}  // namespace

std::vector<OutsideCheck> python_checks(const Subject& subject, const std::string& python) {
  std::vector<OutsideCheck> checks;
  if (python.empty()) return checks;
  for (const std::string order : {"torch-first", "numpy-first"}) {
    const std::string id = "build/python/" + order;
    checks.push_back({id, [&subject, python, id, order] {
                        return check_import(subject, find_program(python), id, order);
                      }});
  }
  return checks;
}

}  // namespace vt
