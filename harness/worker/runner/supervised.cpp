#include "harness/worker/runner/supervised.h"

#include <gtest/gtest.h>
#include <algorithm>
#include <cstdlib>
#include "harness/protocol/event.h"
#include "harness/worker/bridge/libtorch.h"
#include "harness/worker/runner/plain_tests.h"
#include "harness/worker/runner/result_reporter.h"

namespace vt {
namespace {

// With the space, no TEST can be in it.
constexpr const char* kChecksSuite = "verify torch";

std::string id_of(const testing::TestInfo& test) {
  return test.test_suite_name() == std::string(kChecksSuite) ? test.name() : "custom/" + full_name(test);
}

// Makes a test of each registered check among the ids, and has GoogleTest run just those ids.
void select_tests(const std::vector<std::string>& ids, RunSettings& settings) {
  std::map<std::string, const RegisteredCheck*> by_id;
  for (const auto& entry : registered_checks()) by_id[entry.check.id] = &entry;
  std::string filter = std::string(kChecksSuite) + ".*";
  for (const auto& id : ids) {
    if (const RegisteredCheck* entry = by_id[id]) {
      register_as_test(*entry, kChecksSuite, id, settings);
    } else {
      std::string name = id.substr(id.find('/') + 1);
      std::replace_if(
          name.begin(), name.end(), [](char letter) { return letter == ':' || letter == '-'; }, '?');
      filter += ':' + name;
    }
  }
  testing::GTEST_FLAG(filter) = filter;
  // A user's file may have set these, and each would lose results.
  testing::GTEST_FLAG(shuffle) = false;
  testing::GTEST_FLAG(repeat) = 1;
  testing::GTEST_FLAG(fail_fast) = false;
  testing::GTEST_FLAG(list_tests) = false;
}

}  // namespace

void test_bridge() {
  if (!libtorch::bridge_is_prebuilt()) return;
  Event("self-test").send();
  if (const std::string failure = libtorch::failure_of_self_test(); !failure.empty())
    give_up_on_bridge(failure);
  Event("self-tested").send();
}

void give_up_on_bridge(const std::string& why) {
  Event("self-tested").add("failure", why).send();
  std::_Exit(1);
}

std::vector<Check> catalogue() {
  std::vector<Check> checks = plain_tests();
  for (const auto& entry : registered_checks()) checks.push_back(entry.check);
  return checks;
}

void run_checks(const std::vector<std::string>& ids, RunSettings& settings) {
  select_tests(ids, settings);
  auto& listeners = testing::UnitTest::GetInstance()->listeners();
  delete listeners.Release(listeners.default_result_printer());
  auto* reporter = new ResultReporter(id_of);  // the list owns it
  listeners.Append(reporter);
  [[maybe_unused]] const int failures = RUN_ALL_TESTS();  // each is reported as an event
  reporter->finish(ids);
}

int run_death_test(RunSettings& settings) {
  const std::string name = testing::GTEST_FLAG(filter);
  const std::string ours = std::string(kChecksSuite) + '.';
  select_tests({name.starts_with(ours) ? name.substr(ours.size()) : "custom/" + name}, settings);
  return RUN_ALL_TESTS();
}

}  // namespace vt
