#include "suites/ctest/test_record.h"

#include "harness/model/error.h"
#include "harness/os/machine.h"
#include "suites/ctest/test_needs.h"
#include "suites/ctest/windows_tests.h"

namespace vt {
namespace {

using CTestSays = Attempt::CTestSays;

constexpr int kMostDeaths = 10;

std::string advice_for_test(const std::string& absent_device) {
  if (absent_device.empty())
    return "Run it alone, and compare with a published build of this version: some of upstream's tests fail "
           "there too.";
  return "This " + upper(absent_device) +
         " case fails, and no such device is usable here. If the build is not meant for one, rebuild with "
         "USE_" +
         upper(absent_device) + "=0.";
}

}  // namespace

TestRecord::TestRecord(const TestContext& context, TestProgram program)
    : context_(context), program_(std::move(program)), id_("ctest/" + program_.name) {
  settled_ = is_skipped() || context_.selection.list_only;
  if (is_skipped()) {
    const bool cpu_is_unknown = program_.is_beyond_cpu && !context_.subject.target.host.probe_error.empty();
    add({id_, cpu_is_unknown ? kPrevented : kSkipped, program_.why_skipped});
  } else if (context_.selection.list_only) {
    add({id_, kListed});
  }
}

bool TestRecord::is_selected() const { return context_.selection.may_select_below(id_); }

// The user's filters, where each of them names cases of this program.
std::string TestRecord::case_filter() const {
  Strings wanted;
  for (const auto& filter : context_.selection.filters) {
    if (!may_match_below(filter, id_)) continue;
    wanted.push_back(filter.starts_with(id_ + '/') && !id_matches(filter, id_)
                         ? filter.substr(id_.size() + 1) + '*'
                         : "*");
  }
  return (wanted.empty() ? "*" : join(wanted, ":")) +
         (done_.empty() ? "" : '-' + join({done_.begin(), done_.end()}, ":"));
}

StringMap TestRecord::environment() const {
  StringMap variables{{"GTEST_COLOR", "no"}, {"GTEST_FILTER", case_filter()}};
  // Shipped tests often have the build machine's search paths.
  if (const std::string name = context_.subject.target.library_path_variable(); !name.empty()) {
    const std::string inherited = environment_variable(name);
    variables[name] =
        context_.subject.layout.library_folder.string() + (inherited.empty() ? "" : ':' + inherited);
  }
  return variables;
}

// Where a test's properties say what its output means, its cases are not ours to judge.
bool TestRecord::ctest_has_the_last_word(const Attempt& attempt) const {
  if (attempt.ctest == CTestSays::Skipped || attempt.ctest == CTestSays::NotStarted) return true;
  const GoogleTestOutput& output = attempt.output;
  const bool cases_agree = output.finished && !has_fault(output.cases);
  return attempt.ctest == CTestSays::Passed && program_.has_own_pass_rule && !cases_agree;
}

void TestRecord::take(Attempt attempt) {
  if (std::exchange(settled_, true)) return;  // a fixture, run again for another test
  if (context_.subject.target.wine) attempt.death = with_crash_seen_by_wine(attempt.death);
  if (ctest_has_the_last_word(attempt)) {
    const bool has_passed = attempt.ctest == CTestSays::Passed;
    return add({.id = id_,
                .outcome = has_passed                            ? kRight
                           : attempt.ctest == CTestSays::Skipped ? kSkipped
                                                                 : kPrevented,
                .message = has_passed ? "" : attempt.death.account,
                .seconds = attempt.seconds});
  }
  if (auto observation = explain_failed_start(program_, attempt.death, context_.subject)) {
    observation->id = id_;
    return add(*observation);
  }
  const std::size_t done_before = done_.size();
  for (auto observation : attempt.output.cases) {
    const std::string name = std::exchange(observation.id, id_ + '/' + observation.id);
    if (observation.is_fault() && attempt.ctest == CTestSays::Passed)
      observation.message +=
          "\nCTest passes this test, since its program does not return the result of RUN_ALL_TESTS()";
    add(observation, name);
  }
  if (attempt.output.running.empty()) return assess_exit(attempt);
  take_unfinished(attempt, done_.size() > done_before);
}

void TestRecord::take_unfinished(const Attempt& attempt, bool made_progress) {
  const GoogleTestOutput& output = attempt.output;
  // A filter of the test's own outranks ours, and another run would only repeat this one.
  const bool can_resume = !contains(join(program_.argv, " "), "--gtest_filter") &&
                          !contains(join(program_.environment, " "), "GTEST_FILTER=") &&
                          !done_.contains(output.running);
  if (attempt.shared_one_timeout && made_progress && can_resume) {
    settled_ = false;
    return;
  }
  const std::string id = id_ + '/' + output.running;

  add(explain_death(attempt.death, {id}, "in this case", context_.subject.target), output.running);
  if (output.cases.size() + 1 == output.announced) return;
  settled_ = false;
  if (!can_resume) return give_up("its other cases were not run");
  if (++deaths_ == kMostDeaths) give_up("its other cases were not run, as it kept dying");
}

void TestRecord::assess_exit(const Attempt& attempt) {
  const GoogleTestOutput& output = attempt.output;
  const Exit& exit = attempt.death.exit;
  const bool cases_explain_it =
      output.finished && exit.code == 1 && has_fault(output.cases) && !attempt.failed_as_a_whole;
  if (!cases_explain_it && (!exit.ok() || (output.recognised && !output.finished))) {
    const bool in_no_case = output.recognised && !attempt.failed_as_a_whole;
    Observation observation = explain_death(
        attempt.death, {id_}, in_no_case ? "outside any case" : "as a whole", context_.subject.target);
    if (exit.code != 0) observation.fix.clear();
    add(observation);
  } else if (!output.recognised) {
    add({.id = id_, .seconds = attempt.seconds});
  } else if (done_.empty() && context_.selection.selects(id_)) {
    add({id_, kSkipped, "it has no case to run in this build"});
  }
}

void TestRecord::give_up(const std::string& reason) {
  if (!std::exchange(settled_, true)) add({id_, kPrevented, reason});
}

void TestRecord::add(Observation observation, const std::string& test_case) {
  if (!test_case.empty()) done_.insert(test_case);
  const std::string device = device_of(program_.name, test_case);
  const bool absent = !device.empty() && !context_.features.contains(device);
  if (absent && (observation.is<Right>() || (observation.is_fault() && says_no_device(observation.message))))
    observation = {observation.id, kSkipped,
                   "there is no " + upper(device) + " device, so this proves nothing"};
  if (observation.is(NotRun::Why::Inapplicable) && observation.message.empty())
    observation.message = "the case skipped itself";
  if (observation.is_fault()) {
    if (!context_.subject.target.host.wine.empty() && called_what_wine_lacks(observation.message))
      observation.obstacle = Obstacle::Wine;
    try {
      require_room_in(context_.subject.cache.scratch());
    } catch (const Unverified& error) {
      observation.obstacle = Obstacle::Disk;
      observation.message = error.what();
    }
    if (observation.fix.empty()) observation.fix = advice_for_test(absent ? device : "");
    // The same line of the same source file.
    if (observation.is<Unmet>() && !test_case.empty() && !observation.message.starts_with("unknown file"))
      observation.cause = first_line(observation.message);
  }
  // A failure of the whole program is reported even where a filter chose only some of its cases, and so
  // is the failure of a fixture that a chosen test needs.
  for (const auto& filter : context_.selection.filters) {
    if (test_case.empty() && filter.starts_with(id_ + '/')) observation.stands_for.push_back(filter);
  }
  const bool is_planned = observation.is(NotRun::Why::Listed) && is_selected();
  observation.incidental = !context_.selection.selects(observation.id) && !is_planned;
  if (is_planned) observation.stands_for = context_.selection.filters;  // its cases are not known yet
  const bool is_failed_fixture = !is_selected() && observation.is_fault();
  if (!observation.incidental || !observation.stands_for.empty() || is_failed_fixture)
    observations_.push_back(std::move(observation));
}

}  // namespace vt
