#include "harness/worker/system/sampler.h"

namespace vt {

void sample(const std::function<void()>& step, double /*seconds*/, SampleCounts& /*counts*/) { step(); }

}  // namespace vt
