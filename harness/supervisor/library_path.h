#pragma once

// What LD_LIBRARY_PATH, or DYLD_LIBRARY_PATH, puts into a process that loads the build.

#include "harness/toolchain/subject.h"

namespace vt {

// Its folders, without the build's own.
Strings foreign_library_folders(const Subject& subject);
// The files in them that were loaded or, if the build did not load, that it may have been given.
Strings files_from_library_path(const Subject& subject, const std::optional<Runtime>& runtime);
// "FILE is damaged: why" for the first such library that the build needs, or "".
std::string damaged_dependency(const Subject& subject);
// A sentence that names the variable and those files, to go before other advice; "" if there are none.
std::string library_path_advice(const Subject& subject, const std::optional<Runtime>& runtime);

}  // namespace vt
