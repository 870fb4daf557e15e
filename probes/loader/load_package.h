#pragma once

// Loads every file of a package in the way that it is used: by `import torch`, or by a program that is
// linked with libtorch.

#include "probes/loader/package_files.h"

namespace vt {

// A file comes once for each process that it is first loaded in. One of this machine's has no path.
Images load_package(const Package& package, const PackageFiles& files);

struct LoadedExtension {
  Images of_libtorch;
  Images own;
};
// The extension's files of one architecture, each in a process that has the whole libtorch loaded.
LoadedExtension load_extension(const PackageFiles& extension, const PackageFiles& libtorch,
                               const Binary& cpu_library);

}  // namespace vt
