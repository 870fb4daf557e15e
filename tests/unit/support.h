#pragma once

#include <gmock/gmock.h>

#include "harness/model/error.h"
#include "harness/model/judge.h"
#include "harness/model/verdict.h"

namespace vt {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

inline void PrintTo(Status status, std::ostream* out) { *out << name_of(status); }

inline Result result_named(const Results& results, const std::string& id) {
  for (const auto& result : results) {
    if (result.id == id) return result;
  }
  throw std::out_of_range("no result " + id);
}

inline Results judged(const Observations& observations, const Selection& selection = {}) {
  return judge(observations, {.selection = selection});
}

inline Report concluded(Observations observations, const Request& request = {},
                        const std::string& version = "2.13.0") {
  Report report;
  report.torch.version = version;
  report.observations = std::move(observations);
  conclude(report, request);
  return report;
}

// The message of the Unverified that `action` throws, or "".
template <typename Action>
std::string complaint_of(const Action& action) {
  try {
    action();
  } catch (const Unverified& error) {
    return error.what();
  }
  return "";
}

inline const Host kHaswell{.os = Os::Linux, .arch = Arch::X86_64, .isa = {"avx", "avx2", "fma3", "f16c"}};

}  // namespace vt
