#pragma once

// A build's version and settings, from its files or from what it says once loaded.

#include "probes/binary/binary_file.h"
#include "probes/install/locate.h"

namespace vt {

// The ends of the paths of the text files that record a build's settings.
const Strings& settings_files();
// `texts` holds those that exist, under the names that settings_files() gives them.
void read_settings(Build& build, const StringMap& texts);
// CXX_FLAGS survives as one string in libtorch_cpu; the other settings do not.
std::string find_compiler_flags(const Bytes& cpu_library);
std::string find_abi(const Bytes& c10_library, const OrOther<Format>& format);

// What can be known of an installed build without running it. A fat library takes `preferred_arch`.
void describe_build(Build& build, const Layout& layout, const OrOther<Arch>& preferred_arch);

// Sets build.runtime, and overrides the settings with the library's own.
void add_runtime(Build& build, Runtime runtime);
// The level in use, from at::show_config().
OrOther<Level> dispatch_level(const std::string& config);

// "USE_CUDA" or "USE_ROCM", if the build's files or its library claim that and no such kernels were loaded.
std::string lost_gpu_part(const Build& as_installed, const Runtime& runtime);

}  // namespace vt
