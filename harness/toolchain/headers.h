#pragma once

#include "harness/toolchain/plain_paths.h"
#include "harness/toolchain/subject.h"

namespace vt {

// The name under which the layout finds this file, such as ATen/Config.h, or "" for another's header.
std::string name_among_headers(const Layout& layout, const std::string& file);

// The C++ standard that the build's headers need, 17 at least.
int cxx_standard(const Subject& subject);

// The compiler's flags for finding the build's headers and no other libtorch's. `work` may get links.
Strings include_flags(const Layout& layout, const fs::path& work, PlainPaths& plain);

// The header that a compiler's output says is missing, or "".
std::string missing_header(const std::string& compiler_output);
bool is_torch_header(const std::string& name);

}  // namespace vt
