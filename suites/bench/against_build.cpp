#include "harness/model/error.h"
#include "suites/bench/compared.h"

namespace vt {

Compared compare_with_build(Session& session, const Strings& kernels, const Subject& subject,
                            const BenchRequest& request) try {
  const Host& host = subject.target.host;
  Build build{.path = absolute_path(request.options.baseline)};
  const BuildFiles found = find_build(build.path, subject.cache);
  read_build(build, found.layout, host);
  Target target = choose_target(subject.target.options, build, found.layout, host, subject.cache);
  target.take_cases_of(subject.target);
  const Subject other{subject.installation, subject.cache, found.layout, found.unpacked, build, target};
  if (other.target.foreign) throw CannotRunHere("it is for " + build.arch.name());
  // Unpacking and compiling are no part of the time that the gate may spend.
  const WorkerFiles files = obtain_worker(other, request.worker);
  const auto began = Clock::now();
  Contender baseline(other, files);
  baseline.start();
  Observations skipped;
  Compared compared{
      {BaselineKind::Libtorch, build.path, baseline.build().version, "", request.options.threshold},
      baseline.kernels(request.selection, skipped),
      differences(describe_for_speed(baseline.build()), describe_for_speed(session.candidate.build()))};
  const Gate gate{[&](const PerKernel& seconds) { return session.paired_round(seconds, baseline); },
                  [&] { return seconds_since(began); }, request.options.threshold / 100};
  compared.kernels = gate.compare(shared_by(kernels, compared.its_kernels));
  compared.its_failures = baseline.failures;
  return compared;
} catch (const BrokenBuild& error) {
  throw Unverified("the baseline " + request.options.baseline + " is broken: " + error.what());
} catch (const CannotRunHere& error) {
  throw Unverified(std::string("the baseline cannot be used: ") + error.what());
}

}  // namespace vt
