#pragma once

#include "suites/bench/baseline.h"

namespace vt {

// The ratio of a kernel's times now (as logarithms) to a saved baseline's, corrected for how the
// machine's own speed has changed in between.
Estimate ratio_to_saved(const std::string& kernel, const Samples& logarithms, const Times& now,
                        const Times& saved, std::size_t comparisons);

// Whether other work took part of the cores, which makes every time at all threads meaningless.
bool cores_were_contended(const Times& times, int threads);

Samples logarithms_of(Samples times);

}  // namespace vt
