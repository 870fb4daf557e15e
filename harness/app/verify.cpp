#include "harness/app/verify.h"

#include <array>
#include <ctime>

#include "harness/app/smoke.h"
#include "harness/model/error.h"
#include "harness/model/verdict.h"
#include "harness/os/log.h"
#include "probes/host/host.h"
#include "probes/package/archive.h"
#include "probes/package/package.h"
#include "suites/audit/audit.h"
#include "suites/bench/bench.h"
#include "suites/ctest/ctest.h"

namespace vt {
namespace {

constexpr double kProbeTimeout = 20;

std::string utc_now() {
  const std::time_t now = std::time(nullptr);
  std::tm parts{};
  gmtime_r(&now, &parts);
  std::array<char, 32> text{};
  std::strftime(text.data(), text.size(), "%Y-%m-%dT%H:%M:%SZ", &parts);
  return text.data();
}

bool may_have_gpu() {
  return this_machine().os == Os::MacOS || fs::exists("/dev/nvidiactl") || fs::exists("/dev/dxg");
}

// With any of these, an audit alone would pass for an answer to a question that was never put.
bool insists_on_running(const Request& request) {
  return !request.require.empty() || !request.checks.empty() ||
         !(request.cpu + request.tests + request.save_worker + request.baseline + request.save_baseline +
           request.history)
              .empty();
}

class Verification {
 public:
  Verification(const Request& request, const Installation& installation, Report& report)
      : request_(request), installation_(installation), report_(report), cache_(request.cache_dir) {}

  void run() {
    expectations_ = gather_expectations(request_);
    if (request_.wants("bench")) check_bench_files(request_);
    report_.host = probe_host(this_machine(), {{installation_.probe()}}, kProbeTimeout);
    const Source source = choose_source(request_);
    report_.torch.path = source.path;
    report_.torch.origin = source.origin;
    log_debug("taking " + source.path.string() + ", from " + source.origin);

    const bool audits = request_.wants("audit");
    if (audits || needs_inventory(expectations_)) take_inventory(source.path);
    if (request_.runs_the_build()) {
      try {
        run_build(source.path);
      } catch (const BrokenBuild& error) {
        report_.checks.push_back({"build/load", Status::Fail, error.what(), error.fix});
        append(report_.checks, blocked_by_load(request_));
      } catch (const CannotRunHere& error) {
        if (!request_.all_that_apply || insists_on_running(request_)) throw;
        report_.checks.push_back({"build/load", Status::Skip, error.what()});
      }
    }
  }

  // Whatever became of the run, no expectation goes unanswered.
  void answer_expectations() {
    for (auto& result : judge_expectations(expectations_, report_.torch, report_.binaries)) {
      if (request_.list) result = {result.id, Status::Planned};
      result.incidental = !request_.selects(result.id);
      // The audit tells of the same files.
      if (result.id.ends_with("/BUILD_TEST")) result.cause = "audit/tests";
      if (result.id.ends_with("/arch")) result.cause = "audit/architecture";
      if (result.id.ends_with("/MACOSX_DEPLOYMENT_TARGET")) result.cause = "audit/min-os";
      report_.checks.push_back(std::move(result));
    }
  }

 private:
  void take_inventory(const fs::path& path) {
    const Package package = scan_package(path, cache_.scratch());
    describe_package(report_.torch, package);
    report_.binaries = package.binaries;
    if (!request_.wants("audit")) return;
    if (package.binaries.empty() && package.damaged.empty()) {
      throw Unverified(path.string() + " holds no ELF, Mach-O or PE binary and no static library");
    }
    for (auto& result : audit(package, expectations_)) {
      if (request_.list) result = {result.id, Status::Planned};
      if (request_.selects(result.id)) report_.checks.push_back(std::move(result));
    }
  }

  void run_build(const fs::path& path) {
    Subject subject = open_build(request_, installation_, cache_, path, report_.torch, report_.host);
    Target& target = subject.target;
    const bool smokes = std::any_of(kSmokeSuites.begin(), kSmokeSuites.end(),
                                    [&](const auto& suite) { return request_.wants(suite); });
    // Only a loaded build can say whether it has a device, and answer for most options.
    const bool loads = smokes || request_.wants("custom") || !request_.require.empty() ||
                       !expectations_.empty() || (request_.wants("ctest") && may_have_gpu());
    WorkerFiles worker;
    if (loads || request_.wants("bench") || target.foreign || !request_.save_worker.empty())
      worker = obtain_worker(subject);
    if (!request_.save_worker.empty()) write_atomically(request_.save_worker, pack(worker.lease.path));
    if (target.foreign || !target.prefix.empty()) {
      target.host =
          probe_host(target.host, target.command({target.foreign ? worker.probe() : installation_.probe()}),
                     kProbeTimeout * target.slowdown);
      // Where even the probe cannot run, nothing will.
      if (!target.host.probe_error.empty()) {
        throw Unverified(
            "cannot run " + target.host.arch.name() + " programs this way: " + target.host.probe_error +
            (target.host.os == Os::MacOS ? ". Install Rosetta with softwareupdate --install-rosetta"
                                         : ". Look at --cpu, --sysroot and --launcher"));
      }
      report_.host = target.host;
    }
    log_debug("the worker is ready");
    if (loads) run_smoke(subject, worker, expectations_, report_.checks);
    if (request_.wants("ctest")) run_ctest(subject, report_.checks);
    const auto did_not_load = [](const Result& result) {
      return result.id == "build/load" && result.status == Status::Fail;
    };
    if (request_.wants("bench") && std::none_of(report_.checks.begin(), report_.checks.end(), did_not_load))
      run_bench(subject, worker, report_);
  }

  const Request& request_;
  const Installation& installation_;
  Report& report_;
  Cache cache_;
  Expectations expectations_;
};

}  // namespace

Report verify(const Request& request, const Installation& installation) {
  const auto start = Clock::now();
  Report report;
  report.started = utc_now();
  report.seed = request.seed;
  try {
    Verification verification(request, installation, report);
    try {
      verification.run();
    } catch (const std::exception& error) {
      report.problem = error.what();
    }
    verification.answer_expectations();
  } catch (const std::exception& error) {
    report.problem = error.what();
  }
  conclude(report, request);
  report.seconds = seconds_since(start);
  return report;
}

}  // namespace vt
