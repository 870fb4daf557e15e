#pragma once

#include "probes/binary/binary.h"
#include "probes/loader/dynamic_loader.h"

namespace vt {

// Reads this machine's files.
OpenFile open_on_disk(Depth depth = Depth::Headers);
// Where this machine's loader looks when no search path has a library.
Strings default_folders_of_this_machine();

}  // namespace vt
