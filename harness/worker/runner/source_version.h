#pragma once

// Which PyTorch the build was made from. Its builder may have given it any number, such as 0.0.0.

#include <string>

namespace vt {

// The stated version, unless the build has an operator that came later.
const std::string& source_version();
// Whether the stated one was not believed, so that the source may be of any later version.
bool is_version_in_doubt();
// By major and minor version, such as "2.4".
bool is_before(const std::string& version);
bool is_after(const std::string& version);

}  // namespace vt
