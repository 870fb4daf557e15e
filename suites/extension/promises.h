#pragma once

// An extension and a libtorch against what each says of itself.

#include "suites/extension/extension.h"

namespace vt {

// `cpu_library` is the slice of libtorch_cpu that the extension would be loaded with.
Observation assess_minimum_os(const Extension& extension, const Package& libtorch, const Binary& cpu_library);
// Nothing unless both are for one version of Python alone.
std::optional<Observation> assess_python_version(const Extension& extension, const Package& libtorch);
// Nothing if the extension has no metadata.
std::optional<Observation> assess_pin(const Extension& extension, const Package& libtorch, const Build& build,
                                      const Binary& cpu_library);

}  // namespace vt
