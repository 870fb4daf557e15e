#pragma once

#include "harness/run/plain_paths.h"
#include "harness/run/subject.h"

namespace vt {

// Of the content of every libtorch header that the given source text can reach. Times are no
// guide: installers set them back. Includes in dead #if branches count too, which is harmless.
// What `leaves` include is not followed.
std::string headers_fingerprint(const Layout& layout, const std::string& source_text,
                                const Strings& leaves = {});

// The C++ standard that the build's headers need, 17 at least.
int cxx_standard(const Subject& subject);

// The compiler's flags for finding the build's headers and no other libtorch's. `work` may get links.
Strings include_flags(const Layout& layout, const fs::path& work, PlainPaths& plain);

// The header that a compiler's output says is missing, or "".
std::string missing_header(const std::string& compiler_output);
bool is_torch_header(const std::string& name);

}  // namespace vt
