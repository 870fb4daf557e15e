#pragma once

#include "harness/reproducer/recording.h"

namespace vt {

// Keeps only the steps that lead to the failure, numbers their tensors from 0, and shortens their
// inputs. `died` says that the worker did. Throws NoReproducer if the steps cannot show the failure.
Recording shrunk(Recording recording, bool died);

}  // namespace vt
