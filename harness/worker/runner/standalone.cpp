#include "harness/worker/runner/standalone.h"

#include <gtest/gtest.h>
#include <algorithm>
#include <list>
#include <sstream>
#include "harness/protocol/test_names.h"
#include "harness/worker/bridge/libtorch.h"
#include "harness/worker/runner/features.h"

namespace vt {
namespace {

// No probe has run, so a check that needs a level runs if libtorch uses that level or a higher one.
bool cpu_has_level(const std::string& level) {
#ifdef __x86_64__
  const auto uses = [](const std::string& name) {
    return libtorch::config().find("usage: " + name) != std::string::npos;
  };
  return (level == "avx2" && uses("AVX2")) || ((level == "avx2" || level == "avx512") && uses("AVX512"));
#else
  return level == "neon";
#endif
}

}  // namespace

int run_standalone(RunSettings& settings) {
  const std::vector<std::string> present = features();
  const auto is_met = [&](const std::string& need) {
    return std::find(present.begin(), present.end(), need) != present.end() || cpu_has_level(need);
  };
  std::list<RegisteredCheck> gated;
  for (const auto& entry : registered_checks()) {
    RegisteredCheck& check = gated.emplace_back(entry);
    std::istringstream needs(entry.check.needs);
    for (std::string need; needs >> need;) {
      if (!is_met(need)) check.body = [need] { skip("it needs " + need); };
    }
    const std::string name = channel::googletest_name(entry.check.id);
    register_as_test(check, name.substr(0, name.find('.')), name.substr(name.find('.') + 1), settings);
  }
  return RUN_ALL_TESTS();
}

}  // namespace vt
