#pragma once

// Which bridge a worker gets, and which of its files must be compiled.

#include "harness/model/report.h"
#include "harness/toolchain/subject.h"

namespace vt {

struct Recipe {
  WorkerOptions options;  // with the bridge decided
  std::string reason;     // for the prebuilt bridge
  Strings installed;      // the parts that came with the program
  Strings compiled;

  [[nodiscard]] bool uses_headers() const {
    return options.bridge == BridgeKind::Compiled || !options.own_checks.empty();
  }
};

// Throws Unverified if the bridge that was asked for cannot be had.
Recipe choose_recipe(const Subject& subject, WorkerOptions options);
BridgeUsed bridge_used_for(const Subject& subject, BridgeKind kind, const std::string& reason);

}  // namespace vt
