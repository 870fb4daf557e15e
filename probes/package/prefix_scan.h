#pragma once

#include "probes/install/locate.h"
#include "probes/package/package_scanner.h"

namespace vt {

// Adds torch's own files in a prefix that other packages share, and what they need from it.
void scan_prefix(Package& package, PackageScanner& scanner, const Layout& layout);

}  // namespace vt
