#pragma once

// Which libraries a package's declared dependencies install. It is told by their names alone.

#include "probes/package/claims.h"

namespace vt {

// The dependency that installs the library with this file name where `user` runs, or "".
std::string supplier_of(const std::string& library, const Claims& claims, const Binary& user);
// Whether the packages that install this library are known, so that one of another name is unlikely to.
bool has_known_suppliers(const std::string& library);

}  // namespace vt
