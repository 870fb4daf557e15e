#include "harness/worker/runner/check.h"

#include <gtest/gtest.h>

#include <algorithm>
#include <map>
#include <sstream>
#include <utility>

#include "harness/protocol/channel.h"
#include "harness/worker/reference/array.h"
#include "harness/worker/runner/plain_tests.h"
#include "harness/worker/runner/process_state.h"
#include "harness/worker/runner/result_reporter.h"

namespace vt {
namespace {

// With the space, no TEST can be in it.
constexpr const char* kChecksSuite = "verify torch";

struct RegisteredCheck {
  Check check;
  std::function<void()> body;
};

std::vector<RegisteredCheck>& registered_checks() {
  static std::vector<RegisteredCheck> checks;
  return checks;
}

bool is_death_test_child = false;

bool runs_own_checks() { return std::getenv(channel::kOwnChecksVariable) != nullptr; }

std::string id_of(const testing::TestInfo& test) {
  return test.test_suite_name() == std::string(kChecksSuite) ? test.name() : "custom/" + full_name(test);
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
    libtorch::note_activity(runs_own_checks() ? "this check" : "the check's set-up");
    try {
      use_threads_for(entry_.check.id);
      entry_.body();
    } catch (const EarlyEnd& end) {
      if (end.status == "fail" && compares_doubles(entry_.check.id) && !references_are_exact()) {
        RecordProperty(kStatusProperty, "blocked");
        GTEST_SKIP() << "this host's long double maths is too inexact for a reference. It saw: "
                     << end.message;
      }
      if (end.status == "fail") GTEST_FAIL() << end.message;
      RecordProperty(kStatusProperty, end.status);
      GTEST_SKIP() << end.message;
    } catch (const std::exception& error) {
      if (!runs_own_checks() && predates_kernel(error.what()))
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

// Makes a test of each registered check among the ids, and has GoogleTest run just those ids.
void select_tests(const std::vector<std::string>& ids, std::uint64_t seed) {
  std::map<std::string, const RegisteredCheck*> by_id;
  for (const auto& entry : registered_checks()) by_id[entry.check.id] = &entry;
  std::string filter = std::string(kChecksSuite) + ".*";
  for (const auto& id : ids) {
    if (const RegisteredCheck* entry = by_id[id]) {
      testing::RegisterTest(kChecksSuite, id.c_str(), nullptr, nullptr, __FILE__, __LINE__,
                            [entry, seed]() -> testing::Test* { return new CheckTest(*entry, seed); });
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

bool add_check(Check check, std::function<void()> body) {
  check.disabled = is_disabled(check.id);
  registered_checks().push_back({std::move(check), std::move(body)});
  return true;
}

bool is_disabled(const std::string& name) { return ('/' + name).find("/DISABLED_") != std::string::npos; }

void start_googletest(char** flags) {
  std::vector<std::string> words;
  const char* command = std::getenv(channel::kCommandVariable);
  std::istringstream stream(command != nullptr ? command : "worker");
  for (std::string word; std::getline(stream, word, channel::kCommandSeparator);) words.push_back(word);
  std::vector<char*> arguments;
  arguments.reserve(words.size());
  for (auto& word : words) arguments.push_back(word.data());
  for (; *flags != nullptr; ++flags) {
    arguments.push_back(*flags);
    is_death_test_child =
        is_death_test_child || std::string_view(*flags).starts_with(channel::kDeathTestFlag);
  }
  int count = static_cast<int>(arguments.size());
  arguments.push_back(nullptr);
  testing::InitGoogleTest(&count, arguments.data());
}

std::vector<Check> catalogue() {
  std::vector<Check> checks = plain_tests();
  for (const auto& entry : registered_checks()) checks.push_back(entry.check);
  return checks;
}

void fail(const std::string& message) { throw EarlyEnd{"fail", message}; }
void skip(const std::string& reason) { throw EarlyEnd{"skip", reason}; }
void warn(const std::string& message) { throw EarlyEnd{"warn", message}; }

void run_checks(const std::vector<std::string>& ids, unsigned long long seed) {
  select_tests(ids, seed);
  auto& listeners = testing::UnitTest::GetInstance()->listeners();
  delete listeners.Release(listeners.default_result_printer());
  auto* reporter = new ResultReporter(id_of);  // the list owns it
  listeners.Append(reporter);
  [[maybe_unused]] const int failures = RUN_ALL_TESTS();  // the events tell of each
  reporter->finish(ids);
}

std::optional<int> run_death_test_if_asked(unsigned long long seed) {
  if (!is_death_test_child) return std::nullopt;
  const std::string name = testing::GTEST_FLAG(filter);
  const std::string ours = std::string(kChecksSuite) + '.';
  select_tests({name.starts_with(ours) ? name.substr(ours.size()) : "custom/" + name}, seed);
  return RUN_ALL_TESTS();
}

}  // namespace vt
