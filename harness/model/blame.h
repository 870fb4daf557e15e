#pragma once

// What one check's observations amount to, before any other check or a waiver is considered.

#include "harness/model/known_defects.h"
#include "harness/model/selection.h"

namespace vt {

// A later one outranks an earlier one.
enum class Standing {
  None,
  Skipped,
  Listed,
  Right,
  Concern,
  KnownDefect,
  Unanswered,    // though the user asked for it by name
  Prevented,     // from running
  OutsideFault,  // of the machine, the emulator or the environment
  Fault,         // of the build
};

struct Ruling {
  Standing standing = Standing::None;
  const Observation* basis = nullptr;          // the first that has this standing
  std::vector<const Observation*> decisive{};  // all that have it
  const KnownFault* known = nullptr;           // that the basis shows
  std::string message{};
  std::string fix{};
};

// `seen` are all the observations of one check, in order.
Ruling rule_on(const std::vector<const Observation*>& seen, const std::string& source_version,
               const Selection& selection);

}  // namespace vt
