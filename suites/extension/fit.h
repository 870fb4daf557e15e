#pragma once

// Whether an extension fits a libtorch, told from the files of both.

#include "suites/extension/extension.h"

namespace vt {

// What one process must open to try one library.
struct LibraryToLoad {
  Strings paths;  // in the extension; the library itself comes last
  bool needs_python = false;
};

struct Fit {
  Observations observations;
  std::vector<LibraryToLoad> libraries;
};

// Throws Unverified if the package has no libtorch_cpu to compare with.
Fit assess_fit(const Extension& extension, const Package& libtorch, const Build& build);

}  // namespace vt
