#pragma once

// The `audit` suite: a package's binaries against what it claims. A rule that does not apply to the
// package's platform gives no result.

#include "probes/package/package.h"
#include "probes/package/wheel_tags.h"
#include "suites/expect/expectations.h"

namespace vt {

Results audit(const Package& package, const Expectations& expectations);

// Each with the reason.
std::vector<UnreadFile> damaged_files(const Package& package);

struct Audited {
  const Package& package;
  const Expectations& expectations;
  WheelClaims claims;

  [[nodiscard]] bool has(const OrOther<Format>& format) const;
};

Results audit_platform(const Audited& audited);  // architecture, minimum OS, tags
Results audit_linux(const Audited& audited);     // manylinux, stack, pages
Results audit_linkage(const Audited& audited);   // needed libraries, search paths, OpenMP

}  // namespace vt
