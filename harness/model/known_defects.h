#pragma once

// The faults of PyTorch's own source that the checks meet. docs/known-defects.md lists them, and a test keeps
// the two in step.

#include "harness/model/observation.h"

namespace vt {

struct KnownFault {
  Strings checks;  // globs, which name the dispatch levels too
  bool (*is_shown_by)(const Observation&);
  const char* first_version;
  const char* fixed_in;  // "" while no fixed version is known
  const char* description;
  const char* reference;
  // How a build avoids it, which makes it that build's fault. Without this it is a known defect: every
  // faithful build of those versions has it.
  const char* avoided_by = "";
  bool needs_older_cpu = false;  // to show

  [[nodiscard]] bool is_defect() const { return *avoided_by == 0; }
  // Nobody may ever run this build on an older CPU.
  [[nodiscard]] bool excuses(const Observation& fault) const {
    return is_defect() || (needs_older_cpu && fault.is_on_older_cpu);
  }
};

const std::vector<KnownFault>& known_faults();
// The one whose versions, checks and signature all match, or null.
const KnownFault* find_known_fault(const Observation& fault, const std::string& source_version);

}  // namespace vt
