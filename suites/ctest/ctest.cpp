#include "suites/ctest/ctest.h"

#include "harness/model/error.h"
#include "harness/model/plan.h"
#include "harness/run/loading.h"
#include "harness/system/interrupt.h"
#include "harness/system/log.h"
#include "harness/system/machine.h"
#include "suites/ctest/googletest_output.h"
#include "suites/ctest/test_programs.h"

namespace vt {
namespace {

constexpr double kCaseTimeout = 300;  // upstream's slowest cases take half a minute
constexpr int kMostDeaths = 10;

Strings words_in(const std::string& name) { return split(lower(name), "_-./"); }

// Upstream compiles vec_test_all_types_AVX2 and its like for that level, and runs them unasked.
std::string level_of(const std::string& program) {
  for (const auto& word : words_in(program)) {
    if (word.starts_with("avx512")) return "avx512";
    if (word.starts_with("avx")) return "avx2";
    if (word.starts_with("sve")) return "sve";
    if (word == "neon") return "neon";
  }
  return "";
}

std::string why_cpu_lacks(const std::string& program, const Host& host) {
  const std::string level = level_of(program);
  if (level.empty()) return "";
  const Strings words = words_in(program);
  if (is_one_of("avx", words) && host.isa.contains("avx")) return "";
  std::string reason = why_host_lacks(level, host);
  for (const std::string width : {"sve128", "sve256"}) {
    if (reason.empty() && is_one_of(width, words) && !host.isa.contains(width))
      reason = "this CPU's SVE vectors have another width";
  }
  return reason.empty() ? "" : "needs " + level + ": " + reason;
}

// "cuda" or "mps" for a case that is about that device. Upstream's return early without one.
std::string device_of(const std::string& program, const std::string& test_case) {
  const Strings words = words_in(program + '_' + test_case);
  const bool about_types = program.starts_with("c10_") &&
                           !is_one_of("cuda", words_in(program));  // "CUDA" there is an enum's value
  if (about_types) return "";
  if (is_one_of("mps", words) || contains(test_case, "MPS")) return "mps";
  const bool named = is_one_of("cuda", words) || is_one_of("cudnn", words) || contains(test_case, "CUDA") ||
                     contains(test_case, "Cuda");
  return named || contains(program, "NCCL") ? "cuda" : "";
}

bool says_no_device(const std::string& message) {
  return misses_gpu_library(message) ||
         any_glob_matches({"*No CUDA GPUs*", "*no NVIDIA driver*", "*driver version is insufficient*",
                           "*no CUDA-capable device*", "*not linked with support for*", "*without ATen_cuda*",
                           "*MPS backend out of memory*"},
                          message);
}

class ProgramRun {
 public:
  ProgramRun(const Subject& subject, const TestProgram& program, Results& results)
      : subject_(subject), program_(program), id_("ctest/" + program.name), results_(results) {}

  void run() {
    const Host& host = subject_.target.host;
    if (const std::string reason = why_cpu_lacks(program_.name, host); !reason.empty()) {
      return add({id_, host.probe_error.empty() ? Status::Skip : Status::Blocked, reason}, "");
    }
    if (program_.disabled) return add({id_, Status::Skip, "disabled in CTest"}, "");
    if (subject_.request.list) return add({id_, Status::Planned}, "");
    if (program_.argv.empty())
      return add({id_, Status::Blocked, "CTest lists it, but its program was not built"}, "");
    try {
      for (int deaths = 0; deaths < kMostDeaths; ++deaths) {
        if (run_remaining_cases()) return;
      }
      add({id_, Status::Blocked, "its other cases were not run, as it kept dying"}, "");
    } catch (const Unverified& error) {
      throw_if_interrupted();
      add({id_, Status::Blocked, error.what()}, "");
    }
  }

 private:
  // The user's filters, where each of them names cases of this program.
  [[nodiscard]] std::string case_filter() const {
    Strings wanted;
    for (const auto& filter : subject_.request.filters) {
      wanted.push_back(filter.starts_with(id_ + '/') && !id_matches(filter, id_)
                           ? filter.substr(id_.size() + 1) + '*'
                           : "*");
    }
    return (wanted.empty() ? "*" : join(wanted, ":")) + (done_.empty() ? "" : '-' + join(done_, ":"));
  }

  [[nodiscard]] Command command(const fs::path& folder) const {
    Command command = subject_.target.command(program_.argv);
    command.folder = program_.folder.empty() ? folder : program_.folder;
    // Shipped tests often have the build machine's search paths.
    const std::string variable = subject_.target.host.os == "macos" ? "DYLD_LIBRARY_PATH" : "LD_LIBRARY_PATH";
    const std::string inherited = command.environment[variable].value_or(environment_variable(variable));
    command.environment[variable] =
        subject_.layout.library_folder.string() + (inherited.empty() ? "" : ':' + inherited);
    command.environment["GTEST_COLOR"] = "no";
    command.environment["GTEST_FILTER"] = case_filter();
    for (const auto& [name, value] : program_.environment) command.environment[name] = value;
    return command;
  }

  // False if it died in a case, which leaves others to run.
  bool run_remaining_cases() {
    const TemporaryFolder folder(subject_.cache.scratch());
    const double timeout = subject_.target.timeout(subject_.request, kCaseTimeout);
    const auto start = Clock::now();
    GoogleTestOutput output;
    Process process(command(folder.path()));
    bool hung = false;
    std::size_t seen = 0;
    for (auto deadline = after(timeout);
         !hung && process.pump([&](std::string_view bytes) { output.feed(bytes); }, {});) {
      if (std::exchange(seen, output.cases.size()) != output.cases.size()) deadline = after(timeout);
      hung = Clock::now() > deadline;
    }
    const Death death{hung ? Exit{.timed_out = true} : process.finish(), timeout, std::nullopt,
                      process.tail()};
    if (program_.will_fail) {
      const bool failed = death.exit.code != 0;
      add(failed ? Result{id_} : explain_death(death, {id_}, "where CTest expects a failure", {}), "");
      return true;
    }
    for (auto result : output.cases) {
      const std::string name = std::exchange(result.id, id_ + '/' + result.id);
      add(result, name);
    }
    if (!output.running.empty()) {
      add(explain_death(death, {id_ + '/' + output.running}, "in this case", {}), output.running);
      return false;
    }
    judge_exit(output, death, seconds_since(start));
    return true;
  }

  void judge_exit(const GoogleTestOutput& output, const Death& death, double seconds) {
    const bool explained = output.finished && death.exit.code == 1 && count(output.cases, Status::Fail) > 0;
    if (death.exit.code == program_.skip_status) {
      add({id_, Status::Skip, "it exited with its skip status"}, "");
    } else if (!explained && (!death.exit.ok() || (output.recognised && !output.finished))) {
      Result result = explain_death(death, {id_}, output.recognised ? "outside any case" : "as a whole", {});
      if (death.exit.code != 0) result.fix.clear();
      add(result, "");
    } else if (!output.recognised) {
      add({.id = id_, .seconds = seconds}, "");
    } else if (done_.empty()) {
      add({id_, Status::Skip, "it has no case to run in this build"}, "");
    }
  }

  void add(Result result, const std::string& test_case) {
    if (!test_case.empty()) done_.push_back(test_case);
    const std::string device = device_of(program_.name, test_case);
    const auto& runtime = subject_.build.runtime;
    const bool absent = !device.empty() && !(runtime && runtime->features.contains(device));
    if ((absent && result.status == Status::Pass) ||
        (!device.empty() && result.status == Status::Fail && says_no_device(result.message))) {
      result = {result.id, Status::Skip, "there is no " + upper(device) + " device, so this proves nothing"};
    }
    if (result.status == Status::Skip && result.message.empty()) result.message = "the case skipped itself";
    if (result.status == Status::Fail) require_room_in(subject_.cache.scratch());
    if (result.status == Status::Fail && result.fix.empty()) {
      result.fix = absent ? "This " + upper(device) +
                                " case fails, and no such device is usable here. If the build is not meant "
                                "for one, rebuild with USE_" +
                                upper(device) + "=0."
                          : "Run it alone, and compare with a published build of this version: some of "
                            "upstream's tests fail there too.";
      result.cause = id_;
    }
    // What befalls a whole program is told even where a filter chose only some of its cases.
    result.incidental = !subject_.request.selects(result.id) && !subject_.request.list;
    const bool named = std::any_of(subject_.request.filters.begin(), subject_.request.filters.end(),
                                   [&](const auto& filter) { return filter.starts_with(id_ + '/'); });
    if (!result.incidental || (test_case.empty() && named)) results_.push_back(std::move(result));
  }

  const Subject& subject_;
  const TestProgram& program_;
  std::string id_;
  Results& results_;
  Strings done_;
};

}  // namespace

void run_ctest(const Subject& subject, Results& results) {
  const Request& request = subject.request;
  auto programs = find_test_programs(subject);
  if (programs.empty()) {
    const std::string reason = request.tests.empty()
                                   ? "found none of PyTorch's C++ tests beside the build: build with "
                                     "BUILD_TEST=1, or name their folder with --tests"
                                   : "found no test program and no CTestTestfile.cmake in " + request.tests;
    if (!request.all_that_apply || !request.tests.empty()) throw Unverified(reason);
    results.push_back({"ctest/programs", Status::Skip, reason});
    return;
  }
  std::erase_if(programs, [&](const TestProgram& program) {
    return !request.may_select_below("ctest/" + program.name);
  });
  subject.cache.scratch();  // made before several threads want it
  std::vector<Results> each(programs.size());
  std::vector<std::function<void()>> tasks;
  const Progress progress("ctest");
  std::atomic<int> finished = 0;
  for (std::size_t i = 0; i < programs.size(); ++i) {
    tasks.emplace_back([&, i] {
      ProgramRun(subject, programs[i], each[i]).run();
      progress.show(++finished / static_cast<double>(programs.size()), programs[i].name);
    });
  }
  run_in_parallel(tasks, subject.jobs(), [&] {
    for (auto& one : each) append(results, std::move(one));
  });
}

}  // namespace vt
