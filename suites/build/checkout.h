#pragma once

#include "harness/model/report.h"
#include "probes/install/locate.h"

namespace vt {

// A checkout has its libraries twice, in build/lib and in torch/lib. Nothing if this build does not.
std::optional<Observation> compare_checkout_copies(const Layout& layout);

}  // namespace vt
