#include "suites/ctest/ctest.h"

#include "harness/model/error.h"
#include "harness/os/interrupt.h"
#include "harness/os/log.h"
#include "harness/os/run.h"
#include "suites/ctest/ctest_project.h"
#include "suites/ctest/test_needs.h"
#include "suites/ctest/windows_tests.h"

namespace vt {
namespace {

using Records = std::list<TestRecord>;

// In an empty folder. The time limit starts again with each case.
Attempt run_directly(const Subject& subject, const TestRecord& record) {
  const TemporaryFolder folder(subject.cache.scratch());
  Command command = subject.target.command(record.program().argv);
  command.folder = folder.path();
  for (const auto& [name, value] : record.environment()) command.environment[name] = value;
  const double timeout = subject.target.timeout(kCaseTimeout);
  const auto start = Clock::now();
  Attempt attempt;
  Process process(command);
  bool hung = false;
  std::size_t seen = 0;
  for (auto deadline = after(timeout);
       !hung && process.pump([&](std::string_view bytes) { attempt.output.feed(bytes); }, {});) {
    if (std::exchange(seen, attempt.output.cases.size()) != attempt.output.cases.size())
      deadline = after(timeout);
    hung = Clock::now() > deadline;
  }
  attempt.death = {
      .exit = hung ? Exit{Ending::Hung} : process.finish(), .waited = timeout, .output = process.tail()};
  attempt.seconds = seconds_since(start);
  return attempt;
}

void run_to_last_case(const Subject& subject, TestRecord& record) try {
  while (record.is_pending()) record.take(run_directly(subject, record));
} catch (const Unverified& error) {
  throw_if_interrupted();
  record.give_up(error.what());
}

void run_tests(const TestContext& context, const std::string& tests_folder, Observations& observations) {
  const Subject& subject = context.subject;
  subject.cache.scratch();  // made before several threads want it
  TestList tests = find_tests(subject, tests_folder);
  if (tests.programs.empty()) {
    std::string reason = tests_folder.empty()
                             ? "found none of PyTorch's C++ tests beside the build: build with "
                               "BUILD_TEST=1, or name their folder with --tests"
                             : "found no test program and no test of CTest's in " + tests_folder;
    if (!tests.notices.empty()) reason += ". Install ctest, which is not on PATH";
    if (!context.selection.all_that_apply || !tests_folder.empty()) throw Unverified(reason);
    observations.push_back({"ctest/programs", kSkipped, reason});
    return;
  }
  if (!tests.notices.empty())
    observations.push_back(notice("ctest/programs", tests.notices, "Install CMake, which has ctest."));

  if (const StringMap& dropped = subject.target.overrides.dropped;
      !dropped.empty() && !context.selection.selects("build/environment")) {
    observations.push_back(notice("ctest/environment",
                                  {"set here, and ignored for these tests: " + as_assignments(dropped)},
                                  "A test that needs one can set it in its ENVIRONMENT property."));
  }
  skip_what_cpu_lacks(tests.programs, subject.target.host);
  Records records;
  for (const auto& program : tests.programs) records.emplace_back(context, program);
  give_up_unfit_windows_tests(records, subject);
  const Progress progress("ctest");
  const auto is_pending = std::mem_fn(&TestRecord::is_pending);
  const auto total = static_cast<double>(std::count_if(records.begin(), records.end(), is_pending));
  std::atomic<int> finished = 0;
  const auto show = [&](const std::string& name) { progress.show(std::min(++finished / total, 1.0), name); };
  std::vector<std::function<void()>> tasks;
  for (auto& record : records) {
    if (!tests.ctest_folder.empty() || !record.is_pending()) continue;
    tasks.emplace_back([&] {
      run_to_last_case(subject, record);
      show(record.program().name);
    });
  }
  if (!tests.ctest_folder.empty()) {
    tasks.emplace_back([&] {
      const CTestProject project(subject, tests.ctest_folder);
      while (std::any_of(records.begin(), records.end(), is_pending)) project.run(records, show);
    });
  }
  run_in_parallel(tasks, subject.target.jobs(), [&] {
    for (const auto& record : records) append(observations, record.observations());
  });
}

}  // namespace

void run_ctest(const TestContext& context, const std::string& tests_folder, Observations& observations) {
  Target target = context.subject.target;
  if (target.host.os == Os::Windows) target.add_dll_folders({context.subject.layout.library_folder});
  run_tests({context.subject.on(target), context.selection, context.features}, tests_folder, observations);
}

}  // namespace vt
