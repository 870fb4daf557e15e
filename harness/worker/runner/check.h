#pragma once

// The registry of checks. Each runs as a GoogleTest test, so EXPECT_* and ASSERT_* work in a body,
// beside the comparators of compare.h.

#include <functional>
#include <optional>
#include <string>
#include <vector>

namespace vt {

struct Check {
  // Starts with the suite; the supervisor files any other id under `custom`. A `vec` check runs once per
  // dispatch level, and the supervisor puts the level into its id.
  std::string id;
  // Features without which it is skipped, separated by spaces: lapack, onednn, avx2, mps, ...
  std::string needs{};
  // Globs of checks whose failure would explain this one's, separated by spaces.
  std::string relies_on{};
  // What to do about a failure, where the suite's own advice does not fit.
  std::string fix{};
  bool disabled = false;
};

bool add_check(Check check, std::function<void()> body);

// Gives a plain GoogleTest test, named Suite.Name, its needs.
bool declare_needs(const std::string& test, const std::string& needs);
// GoogleTest's rule: a name, or a part of it after a slash, starts with DISABLED_.
bool is_disabled(const std::string& name);

// Call it once, before the functions below. `flags` end with a null pointer.
void start_googletest(char** flags);
// GoogleTest's plain tests, and then the registered checks.
std::vector<Check> catalogue();
// After catalogue(): the names given to declare_needs() that no test has.
std::vector<std::string> needs_without_a_test();

// Each ends the running check.
[[noreturn]] void fail(const std::string& message);
[[noreturn]] void skip(const std::string& reason);
[[noreturn]] void warn(const std::string& message);

// Runs the named checks in that order, and sends an event before and after each.
void run_checks(const std::vector<std::string>& ids, unsigned long long seed);
// In the process that GoogleTest started for a death test, runs that test and returns the exit status.
std::optional<int> run_death_test_if_asked(unsigned long long seed);

}  // namespace vt

#define VT_JOIN_EXPANDED(a, b) a##b
#define VT_JOIN(a, b) VT_JOIN_EXPANDED(a, b)
#define VT_NAMED_CHECK(name, ...)                                               \
  static void name();                                                           \
  static const bool VT_JOIN(name, _added) = vt::add_check({__VA_ARGS__}, name); \
  static void name()
#define VT_NAMED_TABLE(name)                                  \
  static void name();                                         \
  static const bool VT_JOIN(name, _added) = ((name)(), true); \
  static void name()

// VT_CHECK(.id = "tensor/example", .needs = "lapack") { ... }
#define VT_CHECK(...) VT_NAMED_CHECK(VT_JOIN(vt_check_, __COUNTER__), __VA_ARGS__)
// VT_CHECK_TABLE { for (...) add_check(...); } registers many. Its body must not call libtorch.
#define VT_CHECK_TABLE VT_NAMED_TABLE(VT_JOIN(vt_table_, __COUNTER__))
