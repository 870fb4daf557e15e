#pragma once

#include "harness/os/files.h"

namespace vt {

// Writes nothing outside `folder`: it refuses paths that leave it, and follows no link.
void unpack(const fs::path& file, const fs::path& folder);
// The files of a flat folder, as a tarball.
std::string pack(const fs::path& folder);

}  // namespace vt
