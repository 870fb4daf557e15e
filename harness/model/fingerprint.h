#pragma once

#include <string>
#include <string_view>

namespace vt {

// For cache keys, and the same on every machine. It is no proof against forgery.
std::string fingerprint(std::string_view bytes);

}  // namespace vt
