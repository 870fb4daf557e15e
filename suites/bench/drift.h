#pragma once

// What times from two different runs can show, though the machine's own speed moves between them.

#include "suites/bench/baseline.h"

namespace vt {

// How much data a kernel goes through, against the memory calibration.
enum class DataSize { WithinCalibration, BeyondCalibration };

// The ratio of some of a kernel's times now to a saved baseline's. The interval is no confidence
// interval: it spans all that the noise of the two runs could explain, and more.
Estimate ratio_to_saved(const std::string& kernel, const Samples& seconds, const Times& now,
                        const Times& saved, DataSize data = DataSize::WithinCalibration);

// Whether other work took part of the cores, which makes every time at all threads meaningless.
bool cores_were_contended(const Times& times, int threads);

}  // namespace vt
