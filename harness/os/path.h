#pragma once

// `fs` is std::filesystem. As text, a path is UTF-8 with forward slashes on every system.

#include <filesystem>

#ifdef _WIN32
#include "harness/os/windows/path.h"
#else
namespace vt {
namespace fs = std::filesystem;
}
#endif
