#pragma once

#include <gmock/gmock.h>

#include "harness/model/error.h"
#include "harness/model/report.h"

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
