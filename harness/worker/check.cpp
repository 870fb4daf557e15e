#include "harness/worker/check.h"

#include <gtest/gtest.h>

#include <chrono>
#include <map>

#include "harness/worker/array.h"
#include "harness/worker/event.h"
#include "harness/worker/process_state.h"

namespace vt {
namespace {

// Not a std::exception, so that no check swallows it while expecting an error from libtorch.
struct EarlyEnd {
  std::string status;
  std::string message;
};

// The CPU got its 16-bit kernels one by one, up to PyTorch 2.4.
bool predates_kernel(const std::string& error) {
  const std::string version = libtorch::header_version();
  const bool old = version.starts_with("1.") || (version.starts_with("2.") && std::stoi(version.substr(2)) < 4);
  return old && (error.ends_with("not implemented for 'Half'") || error.ends_with("not implemented for 'BFloat16'"));
}

class CheckTest : public testing::Test {
 public:
  CheckTest(const RegisteredCheck& entry, std::uint64_t seed) : entry_(entry), seed_(seed) {}

 private:
  void TestBody() override {
    seed_inputs(seed_, entry_.check.id);
    libtorch::note_activity("the check's set-up");
    try {
      entry_.body();
    } catch (const EarlyEnd& end) {
      if (end.status == "fail") GTEST_FAIL() << end.message;
      RecordProperty("status", end.status);
      GTEST_SKIP() << end.message;
    } catch (const std::exception& error) {
      if (predates_kernel(error.what())) GTEST_SKIP() << "this PyTorch version has no such kernel: " << error.what();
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
    Event("start").add("id", test.name()).send();
    started_ = Clock::now();
  }

  void OnTestEnd(const testing::TestInfo& test) override {
    const testing::TestResult& result = *test.result();
    std::string status = result.Failed() ? "fail" : result.Skipped() ? "skip" : "pass";
    for (int i = 0; i < result.test_property_count() && status == "skip"; ++i) {
      const auto& property = result.GetTestProperty(i);
      if (property.key() == std::string("status")) status = property.value();
    }
    std::string message;
    for (int i = 0; i < result.total_part_count() && message.size() < kLongestMessage; ++i) {
      std::string part = result.GetTestPartResult(i).message();
      if (part.rfind("Failed\n", 0) == 0) part.erase(0, part.find('\n') + 1);
      message += (message.empty() ? "" : "\n") + part;
    }
    Event("result")
        .add("id", test.name())
        .add("status", status)
        .add("message", message.substr(0, kLongestMessage))
        .add("seconds", std::chrono::duration<double>(Clock::now() - started_).count())
        .send();
  }

  static constexpr std::size_t kLongestMessage = 2000;
  Clock::time_point started_;
};

}  // namespace

std::vector<RegisteredCheck>& registered_checks() {
  static std::vector<RegisteredCheck> checks;
  return checks;
}

bool add_check(Check check, std::function<void()> body) {
  registered_checks().push_back({std::move(check), std::move(body)});
  return true;
}

void fail(const std::string& message) { throw EarlyEnd{"fail", message}; }
void skip(const std::string& reason) { throw EarlyEnd{"skip", reason}; }
void warn(const std::string& message) { throw EarlyEnd{"warn", message}; }

void run_checks(const std::vector<std::string>& ids, unsigned long long seed) {
  std::map<std::string, const RegisteredCheck*> by_id;
  for (const auto& entry : registered_checks()) by_id[entry.check.id] = &entry;
  for (const auto& id : ids) {
    const RegisteredCheck* entry = by_id.at(id);
    testing::RegisterTest("checks", id.c_str(), nullptr, nullptr, __FILE__, __LINE__,
                          [entry, seed]() -> testing::Test* { return new CheckTest(*entry, seed); });
  }
  testing::InitGoogleTest();
  auto& listeners = testing::UnitTest::GetInstance()->listeners();
  delete listeners.Release(listeners.default_result_printer());
  listeners.Append(new EventListener);
  [[maybe_unused]] const int failures = RUN_ALL_TESTS();  // the events have told of each
}

}  // namespace vt
