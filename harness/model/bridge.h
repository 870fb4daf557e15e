#pragma once

// How the checks reached libtorch.

#include "harness/model/or_other.h"

namespace vt {

enum class BridgeKind { None, Compiled, Prebuilt, Other };

inline const Strings& names_of(BridgeKind /*any*/) {
  static const Strings names{"compiled", "prebuilt"};
  return names;
}

struct BridgeUsed {
  OrOther<BridgeKind> kind;
  std::string reason{};  // why it is not the compiled one
  Strings not_checked{};
};

}  // namespace vt
