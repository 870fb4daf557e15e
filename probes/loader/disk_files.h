#pragma once

#include "probes/loader/dynamic_loader.h"

namespace vt {

// Reads the headers of this machine's files, each once.
OpenFile open_on_disk();
// Where this machine's loader looks when no search path has a library.
Strings default_folders_of_this_machine();

}  // namespace vt
