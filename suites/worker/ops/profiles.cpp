#include "suites/worker/ops/profiles.h"

#include "harness/protocol/evidence_keys.h"
#include "harness/worker/recorder/profiler.h"
#include "suites/worker/ops/variants.h"

namespace vt::ops {

void profile_sides(const Finding& finding, const std::vector<Trial>& trials, const Program& program,
                   Inputs& inputs, const std::function<void()>& prepare) {
  const auto profile = [&](const char* role, std::size_t trial, Outputs (Run::*part)()) {
    const Variant& variant = trials[trial].variant;
    std::optional<SeveralThreads> threads;
    if (variant.threads > 1) threads.emplace(variant.threads, /*as_users_do=*/true);
    prepare();
    Run run(program, inputs, variant, finding.is_in_gradient);
    if (part != &Run::forward) run.forward();
    profiler::profile(role, [&] { (run.*part)(); });
  };
  const auto pass = finding.is_in_gradient ? &Run::backward : &Run::forward;
  profile(profiling::kWrong, finding.suspect, pass);
  if (finding.is_against_other_side) {
    profile(profiling::kRival, finding.suspect, &Run::other_side);
  } else if (finding.agreeing) {
    profile(finding.details.contains(evidence_keys::kUndecided) ? profiling::kRival : profiling::kAgreeing,
            *finding.agreeing, pass);
  }
}

}  // namespace vt::ops
