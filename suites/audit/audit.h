#pragma once

// The `audit` suite: a package's binaries against what it claims. A rule that does not apply to the
// package's platform gives no result.

#include "probes/package/claims.h"
#include "probes/package/package.h"
#include "suites/expect/expectations.h"

namespace vt {

Results audit(const Package& package, const Build& build, const Expectations& expectations);

struct Audited {
  const Package& package;
  const Expectations& expectations;
  const Build& build;
  Claims claims;

  [[nodiscard]] bool has(const OrOther<Format>& format) const;
};

Results audit_platform(const Audited& audited);      // architecture, minimum OS, tags
Results audit_linux(const Audited& audited);         // stack, pages
Results audit_c_library(const Audited& audited);     // manylinux, musllinux
Results audit_loading(const Audited& audited);       // needed libraries, symbols
Results audit_search_paths(const Audited& audited);  // and OpenMP runtimes
Results audit_contents(const Audited& audited);      // RECORD, permissions, signatures, parts of the system
Results audit_python_package(const Audited& audited);
Results audit_headers(const Audited& audited);

// Fails with `serious` findings, and else warns with `minor` ones.
Result judged_by_weight(const std::string& id, Strings serious, const Strings& minor, const std::string& fix,
                        const std::string& otherwise = "");

}  // namespace vt
