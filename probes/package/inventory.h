#pragma once

// Questions about a package's binaries that both expectations and the audit ask.

#include "harness/model/facts.h"

namespace vt {

// "path (its architectures)" for each file that lacks `arch`, which may be universal2.
Strings files_not_for(const OrOther<Arch>& arch, const std::vector<Binary>& binaries);

// The oldest macOS that can matter for a slice: arm64 starts at 11.0.
std::string effective_minimum(const std::string& version, const OrOther<Arch>& arch);
// "path (version)" for each slice that needs more than `target`, the most demanding first.
Strings files_needing_newer_macos(const std::string& target, const std::vector<Binary>& binaries);

// "3 test programs and 1 test library (12.0 MB): a, b, ...", or "" if there are none.
std::string describe_test_files(const std::vector<Binary>& binaries);

}  // namespace vt
