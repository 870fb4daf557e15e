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

// The symbol versions, such as GLIBC_2.17, that it needs from the OS's own libraries.
Strings system_versions_needed(const Binary& binary);
// "3.4.21" for GLIBCXX_3.4.21 and for GLIBCXX_LDBL_3.4.21.
std::string number_of_version(const std::string& version);

// Whether it is linked with libtorch, or leaves PyTorch's symbols to be looked up, and is no part of it.
bool extends_torch(const Binary& binary);

// The paths of the libraries that torch's Python package bundles, and that none of its files is linked with.
Strings libraries_that_nothing_loads(const std::vector<Binary>& binaries);
inline constexpr const char* kNothingLoadsIt = " is shipped, but nothing loads it";
inline constexpr const char* kRemoveUnused =
    "Remove it from the package, unless code of yours opens it by name.";

bool is_test_file(const Binary& binary);
// "3 test programs and 1 test library (12.0 MB): a, b, ...", or "" if there are none.
std::string describe_test_files(const std::vector<Binary>& binaries);

}  // namespace vt
