#include "harness/worker/check.h"

#include <gtest/gtest.h>

#include <algorithm>
#include <chrono>
#include <map>
#include <utility>

#include "harness/worker/array.h"
#include "harness/worker/event.h"
#include "harness/worker/process_state.h"
#include "harness/worker/starvation.h"

namespace vt {
namespace {

constexpr const char* kOwnSuite = "verify_torch";

struct RegisteredCheck {
  Check check;
  std::function<void()> body;
};

std::vector<RegisteredCheck>& registered_checks() {
  static std::vector<RegisteredCheck> checks;
  return checks;
}

std::map<std::string, std::string>& declared_needs() {
  static std::map<std::string, std::string> needs;
  return needs;
}

std::string full_name(const testing::TestInfo& test) {
  return std::string(test.test_suite_name()) + '.' + test.name();
}

std::string id_of(const testing::TestInfo& test) {
  return test.test_suite_name() == std::string(kOwnSuite) ? test.name() : "custom/" + full_name(test);
}

// Not a std::exception, so that no check swallows it while expecting an error from libtorch.
struct EarlyEnd {
  std::string status;
  std::string message;
};

// The CPU got its 16-bit kernels one by one, up to PyTorch 2.4.
bool predates_kernel(const std::string& error) {
  const std::string version = libtorch::header_version();
  const bool old =
      version.starts_with("1.") || (version.starts_with("2.") && std::stoi(version.substr(2)) < 4);
  return old &&
         (error.ends_with("not implemented for 'Half'") || error.ends_with("not implemented for 'BFloat16'"));
}

// A fault of the threads must not show as one of the vector kernels. The native pool cannot be resized.
void use_threads_for(const std::string& id) {
  static int withheld = 0;
  const bool alone = id.starts_with("vec/") && libtorch::parallel_backend() == "openmp";
  if (alone && withheld == 0) {
    withheld = libtorch::thread_count();
    if (withheld > 1) libtorch::set_thread_count(1);
  } else if (!alone && withheld > 0) {
    libtorch::set_thread_count(std::exchange(withheld, 0));
  }
}

bool compares_doubles(const std::string& id) {
  return id.starts_with("vec/") && (id.ends_with("/float64") || id.ends_with("/complex128"));
}

class CheckTest : public testing::Test {
 public:
  CheckTest(const RegisteredCheck& entry, std::uint64_t seed) : entry_(entry), seed_(seed) {}

 private:
  void TestBody() override {
    seed_inputs(seed_, entry_.check.id);
    libtorch::note_activity("the check's set-up");
    try {
      use_threads_for(entry_.check.id);
      entry_.body();
    } catch (const EarlyEnd& end) {
      if (end.status == "fail" && compares_doubles(entry_.check.id) && !references_are_exact()) {
        RecordProperty("ending", "blocked");
        GTEST_SKIP() << "this host's long double maths is too inexact for a reference. It saw: "
                     << end.message;
      }
      if (end.status == "fail") GTEST_FAIL() << end.message;
      RecordProperty("ending", end.status);
      GTEST_SKIP() << end.message;
    } catch (const std::exception& error) {
      if (predates_kernel(error.what()))
        GTEST_SKIP() << "this PyTorch version has no such kernel: " << error.what();
      GTEST_FAIL() << libtorch::last_call() << " threw: " << error.what();
    }
  }

  void TearDown() override {
    if (const std::string change = restore_float_state(); !change.empty()) {
      GTEST_FAIL() << "after " << libtorch::last_call() << ", " << change;
    }
  }

  const RegisteredCheck& entry_;
  std::uint64_t seed_;
};

class EventListener : public testing::EmptyTestEventListener {
  using Clock = std::chrono::steady_clock;

  void OnTestStart(const testing::TestInfo& test) override {
    Event("start").add("id", id_of(test)).send();
    started_ = Clock::now();
  }

  void OnTestEnd(const testing::TestInfo& test) override {
    const testing::TestResult& result = *test.result();
    std::string status = result.Failed() ? "fail" : result.Skipped() ? "skip" : "pass";
    for (int i = 0; i < result.test_property_count() && status == "skip"; ++i) {
      const auto& property = result.GetTestProperty(i);
      if (property.key() == std::string("ending")) status = property.value();
    }
    std::string message;
    for (int i = 0; i < result.total_part_count() && message.size() < kLongestMessage; ++i) {
      std::string part = result.GetTestPartResult(i).message();
      if (part.rfind("Failed\n", 0) == 0) part.erase(0, part.find('\n') + 1);
      message += (message.empty() ? "" : "\n") + part;
    }
    if (result.Failed() && is_starved()) Event("starved").send();
    Event("result")
        .add("id", id_of(test))
        .add("status", status)
        .add("message", message.substr(0, kLongestMessage))
        .add("seconds", std::chrono::duration<double>(Clock::now() - started_).count())
        .send();
  }

  static constexpr std::size_t kLongestMessage = 2000;
  Clock::time_point started_;
};

}  // namespace

bool add_check(Check check, std::function<void()> body) {
  const auto in_suite = [&](const char* suite) { return check.id.starts_with(std::string(suite) + '/'); };
  const auto suites = {"tensor", "vec", "blas", "openmp", "mps", "cuda", "custom"};
  if (std::none_of(suites.begin(), suites.end(), in_suite)) check.id.insert(0, "custom/");
  registered_checks().push_back({std::move(check), std::move(body)});
  return true;
}

bool declare_needs(const std::string& test, const std::string& needs) {
  declared_needs()[test] = needs;
  return true;
}

std::vector<Check> catalogue() {
  testing::InitGoogleTest();
  std::vector<Check> checks;
  const auto& all = *testing::UnitTest::GetInstance();
  for (int i = 0; i < all.total_test_suite_count(); ++i) {
    for (int k = 0; k < all.GetTestSuite(i)->total_test_count(); ++k) {
      const auto& test = *all.GetTestSuite(i)->GetTestInfo(k);
      if (full_name(test).find("DISABLED_") == std::string::npos)
        checks.push_back({id_of(test), declared_needs()[full_name(test)]});
    }
  }
  for (const auto& entry : registered_checks()) checks.push_back(entry.check);
  return checks;
}

void fail(const std::string& message) { throw EarlyEnd{"fail", message}; }
void skip(const std::string& reason) { throw EarlyEnd{"skip", reason}; }
void warn(const std::string& message) { throw EarlyEnd{"warn", message}; }

void run_checks(const std::vector<std::string>& ids, unsigned long long seed) {
  std::map<std::string, const RegisteredCheck*> by_id;
  for (const auto& entry : registered_checks()) by_id[entry.check.id] = &entry;
  std::string filter = std::string(kOwnSuite) + ".*";
  for (const auto& id : ids) {
    const RegisteredCheck* entry = by_id[id];
    if (entry == nullptr) {
      filter += ':' + id.substr(id.find('/') + 1);
      continue;
    }
    testing::RegisterTest(kOwnSuite, id.c_str(), nullptr, nullptr, __FILE__, __LINE__,
                          [entry, seed]() -> testing::Test* { return new CheckTest(*entry, seed); });
  }
  testing::GTEST_FLAG(filter) = filter;
  auto& listeners = testing::UnitTest::GetInstance()->listeners();
  delete listeners.Release(listeners.default_result_printer());
  listeners.Append(new EventListener);
  [[maybe_unused]] const int failures = RUN_ALL_TESTS();  // the events have told of each
}

}  // namespace vt
