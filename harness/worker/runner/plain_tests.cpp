#include "harness/worker/runner/plain_tests.h"

#include <map>

namespace vt {
namespace {

struct DeclaredNeeds {
  std::string needs;
  bool matched = false;
};

std::map<std::string, DeclaredNeeds>& declared_needs() {
  static std::map<std::string, DeclaredNeeds> needs;
  return needs;
}

// Suite.Name as the source spells it. GoogleTest makes Prefix/Suite.Name/0 of a parameterised test,
// and Suite/0.Name or Prefix/Suite/0.Name of a typed one.
std::string name_in_source(const testing::TestInfo& test) {
  std::string suite = test.test_suite_name();
  const std::string name = test.name();
  if (test.type_param() != nullptr) suite.resize(std::min(suite.rfind('/'), suite.size()));
  return suite.substr(suite.rfind('/') + 1) + '.' + name.substr(0, name.find('/'));
}

std::string needs_of(const testing::TestInfo& test) {
  const auto declared = declared_needs().find(name_in_source(test));
  if (declared == declared_needs().end()) return "";
  declared->second.matched = true;
  return declared->second.needs;
}

}  // namespace

bool declare_needs(const std::string& test, const std::string& needs) {
  declared_needs()[test].needs += needs + ' ';
  return true;
}

std::vector<std::string> needs_without_a_test() {
  std::vector<std::string> names;
  for (const auto& [name, declared] : declared_needs()) {
    if (!declared.matched) names.push_back(name);
  }
  return names;
}

std::string full_name(const testing::TestInfo& test) {
  return std::string(test.test_suite_name()) + '.' + test.name();
}

std::vector<Check> plain_tests() {
  std::vector<Check> checks;
  const auto& all = *testing::UnitTest::GetInstance();
  for (int i = 0; i < all.total_test_suite_count(); ++i) {
    for (int k = 0; k < all.GetTestSuite(i)->total_test_count(); ++k) {
      const auto& test = *all.GetTestSuite(i)->GetTestInfo(k);
      checks.push_back({.id = "custom/" + full_name(test),
                        .needs = needs_of(test),
                        .disabled = is_disabled(test.test_suite_name()) || is_disabled(test.name())});
    }
  }
  return checks;
}

}  // namespace vt
