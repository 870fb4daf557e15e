#pragma once

#include "harness/app/options.h"

namespace vt {

// Throws Unverified if an output would take the place of a file that this run also uses, or of one
// that was plainly meant as an input. `arguments` are the command line's.
void refuse_harmful_outputs(const Options& options, const Strings& arguments);

}  // namespace vt
