#pragma once

#include "probes/install/locate.h"

namespace vt {

// The folder of torch's Python package, where one comes with this libtorch; else "".
fs::path find_python_package(const Layout& layout);

}  // namespace vt
