#pragma once

// What a build needs from outside itself before it can be run.

#include "harness/toolchain/worker_build.h"

namespace vt {

// A conda or Debian package comes without its dependencies, and Debian's without its headers. Adds the
// headers of `sysroot`, or of this machine, to the layout.
void add_headers_of_dependencies(Layout& layout, const std::string& sysroot);
// Throws CannotRunHere, naming the packages that --sysroot must supply.
void require_dependencies(const Layout& layout, const Target& target, bool needs_headers);

// Wheels for arm64 are linked with zlib, which they do not use and a cross compiler does not bring. This puts
// an empty library in its place.
Target with_stand_in_for_zlib(Target target, const Layout& layout, const WorkerFiles& worker);

}  // namespace vt
