#include "harness/app/verify.h"

#include <spdlog/fmt/chrono.h>

#include <ctime>

#include "harness/app/smoke.h"
#include "harness/locate/locate.h"
#include "harness/model/error.h"
#include "harness/model/plan.h"
#include "harness/model/verdict.h"
#include "harness/model/wording.h"
#include "harness/os/log.h"
#include "harness/os/machine.h"
#include "harness/os/run.h"
#include "harness/reproducer/reproducers.h"
#include "harness/toolchain/dependencies.h"
#include "probes/host/host.h"
#include "probes/package/archive.h"
#include "probes/package/package.h"
#include "probes/package/unpack.h"
#include "suites/audit/audit.h"
#include "suites/bench/bench.h"
#include "suites/build/checkout.h"
#include "suites/build/consumer.h"
#include "suites/ctest/ctest.h"
#include "suites/extension/extension_checks.h"
#include "suites/ops/case_files.h"
#include "suites/ops/reference.h"

namespace vt {
namespace {

std::string utc_now() { return fmt::format("{:%Y-%m-%dT%H:%M:%SZ}", fmt::gmtime(std::time(nullptr))); }

// Before the checks, so that a wrong name costs no run.
void make_reproducer_folder(const fs::path& folder) {
  std::error_code error;
  fs::create_directories(folder, error);
  if (!is_folder(folder))
    throw Unverified("--reproducer " + folder.string() + ": " +
                     (is_file(folder) ? "it is a file, not a folder" : error.message()));
}

// The system's own error would be a bare "Permission denied", or "failed to map segment".
void require_running_from(const fs::path& folder, bool is_cached) {
  if (!forbids_running(folder)) return;
  throw Unverified(
      fmt::format("{} is on a file system that is mounted noexec, so nothing there can run. {}",
                  is_cached ? "the cache, which holds " + folder.string() + ',' : folder.string(),
                  is_cached ? "Name another folder with --cache-dir" : "Copy it elsewhere"));
}

// CMake goes by the name, and would compile nothing.
void require_cxx_source(const fs::path& file) {
  if (is_one_of(file.extension().string(), {".cpp", ".cc", ".cxx", ".c++", ".C", ".CPP", ".mm"})) return;
  throw Unverified("--checks " + file.string() + " is no C++ source file: it must end in .cpp, .cc or .cxx");
}

// These options need the build to run, so an audit alone must not count as success.
bool insists_on_running(const Request& request) {
  return !request.selection.required.empty() || !request.worker.own_checks.empty() ||
         !request.case_files.empty() || request.bench.names_a_file() ||
         !(request.run.cpu + request.reference + request.tests_folder + request.worker.save_as).empty();
}

class Verification {
 public:
  Verification(const Request& request, const Installation& installation, Report& report)
      : request_(request),
        selection_(request.selection),
        installation_(installation),
        report_(report),
        cache_(request.cache_folder) {}

  void run() {
    for (const auto& file : request_.worker.own_checks) require_cxx_source(file);
    cases_ = read_case_files(request_.case_files);
    if (!request_.reproducer_folder.empty()) make_reproducer_folder(request_.reproducer_folder);
    expectations_ = gather_expectations(request_.expect, report_.observations);
    if (selection_.wants(Suite::Bench)) check_bench_files(request_.bench);
    report_.host = probe_host(this_machine(), {{installation_.probe()}}, kProbeTimeout);
    const Source source = choose_source(request_.build);
    report_.torch.path = source.path;
    report_.torch.origin = source.origin;
    log_debug("taking " + source.path.string() + ", from " + source.origin);

    extensions_.emplace(request_, cache_);
    take_inventory(source.path);
    const bool has_nothing_to_run =
        selects_only_extensions(selection_) &&
        (!extensions_->has_something_to_load() || report_.torch.os != report_.host.os);
    if (request_.runs_the_build() && !has_nothing_to_run) {
      try {
        run_build(source.path);
      } catch (const BrokenBuild& error) {
        report_.observations.push_back({"build/load", kUnmet, error.what(), error.fix});
        append(report_.observations, blocked_by_load(selection_));
      } catch (const CannotRunHere& error) {
        if ((!selection_.all_that_apply && !selects_only_extensions(selection_)) ||
            insists_on_running(request_))
          throw;
        report_.observations.push_back({"build/load", kSkipped, error.what()});
      }
    }
  }

  // Every expectation gets a result, even if the run ended early.
  void answer_expectations() {
    for (auto& observation : assess_expectations(expectations_, report_.torch, report_.binaries)) {
      if (selection_.list_only) observation = {observation.id, kListed};
      observation.incidental =
          !selection_.selects(observation.id) && !selection_.has_filter_for(observation.id);
      // The audit reports the same files, so these share its cause.
      if (observation.id.ends_with("/BUILD_TEST")) observation.cause = "audit/tests";
      if (observation.id.ends_with("/arch")) observation.cause = "audit/architecture";
      if (observation.id.ends_with("/MACOSX_DEPLOYMENT_TARGET")) observation.cause = "audit/min-os";
      report_.observations.push_back(std::move(observation));
    }
  }

  void report_extensions() {
    if (extensions_) append(report_.observations, extensions_->observations());
  }

  void look_into_failures() {
    if (request_.locates && subject_ && !selection_.list_only) locate_faults(*subject_, worker_, report_);
    if (request_.reproducer_folder.empty() || selection_.list_only) return;
    write_reproducers(request_.reproducer_folder, subject_ ? &*subject_ : nullptr, worker_, report_);
  }

 private:
  void take_inventory(const fs::path& path) {
    const bool audits = selection_.wants(Suite::Audit);
    if (!audits && !needs_inventory(expectations_) && extensions_->empty()) return;
    const Depth depth = audits ? Depth::Everything : extensions_->empty() ? Depth::GpuCode : Depth::Symbols;
    const Package package = scan_package(path, cache_.scratch(), depth);
    describe_package(report_.torch, package);
    if (audits || needs_inventory(expectations_)) report_.binaries = package.binaries;
    if (audits) run_audit(package, path);
    if (extensions_->empty()) return;
    // One of libtorch's libraries names the whole build.
    const auto layout = package.kind == Package::Kind::SingleFile ? find_layout(path) : std::nullopt;
    if (!layout) return extensions_->assess(package, report_.torch);
    const Package whole = scan_package(layout->library_folder, cache_.scratch(), Depth::Symbols);
    Build build;
    describe_package(build, whole);
    extensions_->assess(whole, build);
  }

  void run_audit(const Package& package, const fs::path& path) {
    if (package.binaries.empty() && package.headers.empty() && damaged_files(package).empty()) {
      throw Unverified(path.string() + " holds no ELF, Mach-O or PE binary and no static library");
    }
    for (auto& observation : audit(package, report_.torch, expectations_)) {
      if (selection_.list_only) observation = {observation.id, kListed};
      if (selection_.selects(observation.id)) report_.observations.push_back(std::move(observation));
    }
  }

  [[nodiscard]] Subject open_subject(const fs::path& path) {
    BuildFiles files = find_build(path, cache_);
    add_headers_of_dependencies(files.layout, request_.run.sysroot);
    read_build(report_.torch, files.layout, report_.host);
    Target target = choose_target(request_.run, report_.torch, files.layout, report_.host, cache_);
    target.runs_large_cases = runs_large_cases(target.host, selection_);
    const WorkerOptions& worker = request_.worker;
    require_dependencies(
        files.layout, target,
        worker.saved.empty() && (worker.bridge == BridgeKind::Compiled || !worker.own_checks.empty()));
    if (request_.worker.saved.empty()) require_cross_compiler(target, report_.host);
    return {installation_, cache_, files.layout, files.unpacked, report_.torch, target};
  }

  // Behind an emulator or a launcher, the checks meet another CPU than this program does.
  [[nodiscard]] Target with_probed_host(Target target, const WorkerFiles& worker) const {
    if (!target.foreign && target.prefix.empty()) return target;
    target.host =
        probe_host(target.host, target.command({target.foreign ? worker.probe() : installation_.probe()}),
                   kProbeTimeout * target.slowdown);
    if (target.host.probe_error.empty()) return target;
    // Where even the probe cannot run, nothing will.
    throw Unverified("cannot run " + target.host.arch.name() +
                     " programs this way: " + target.host.probe_error +
                     (target.host.os == Os::MacOS ? ". Install Rosetta with softwareupdate --install-rosetta"
                                                  : ". Look at --cpu, --sysroot and --launcher"));
  }

  // Devices and most build options can only be checked once the build is loaded.
  [[nodiscard]] bool must_load() const {
    const auto needs_worker = [](Suite suite) { return suite == Suite::Build || runs_in_worker(suite); };
    return (std::any_of(selection_.suites.begin(), selection_.suites.end(), needs_worker) &&
            !selects_only_extensions(selection_)) ||
           !selection_.required.empty() || !expectations_.empty() ||
           (selection_.wants(Suite::CTest) && may_have_gpu());
  }

  // Whether a failed compile is the build's fault is for the check of its headers to say.
  [[nodiscard]] WorkerFiles worker_for(const Subject& subject) const {
    std::optional<Observation> headers;
    const auto check_ahead = [&] {
      if (selection_.selects("build/headers") && !selection_.list_only) headers = check_headers(subject);
    };
    try {
      return obtain_worker(subject, request_.worker, check_ahead);
    } catch (const CompileFailed&) {
      if (!headers) headers = check_headers(subject);
      if (headers->is_fault()) throw BrokenBuild(headers->message, headers->fix);
      throw;
    }
  }

  void run_build(const fs::path& path) {
    const Subject opened = open_subject(path);
    require_running_from(opened.layout.library_folder, !opened.unpacked->path.empty());
    if (const auto copies = selection_.list_only ? std::nullopt : compare_checkout_copies(opened.layout))
      report_.observations.push_back(*copies);
    if (must_load() || extensions_->has_something_to_load() || selection_.wants(Suite::Bench) ||
        opened.target.foreign || !request_.worker.save_as.empty()) {
      worker_ = worker_for(opened);
      require_running_from(worker_.lease.path, worker_.lease.path != installation_.worker());
      report_.bridge = worker_.bridge_used;
    }
    if (!request_.worker.save_as.empty()) write_atomically(request_.worker.save_as, pack(worker_.lease.path));
    Target target = with_stand_in_for_zlib(with_probed_host(opened.target, worker_), opened.layout, worker_);
    if (!cases_.empty())
      give_cases(target, cases_, extensions_->libraries(cache_), cache_.scratch() / "cases");
    if (!request_.reference.empty() && !selection_.list_only) {
      if (!selection_.may_select_below("ops") && !selection_.selects("build/reference") &&
          (cases_.empty() || !selection_.may_select_below("custom")))
        throw Unverified(
            "--reference is for the suite ops and for --cases, and no --filter selects any of their checks");
      target = trusting_reference(request_.reference, opened.on(target), worker_, selection_,
                                  report_.observations);
    }
    const Subject& subject = subject_.emplace(opened.on(target));
    report_.host = subject.target.host;
    log_debug("the worker is ready");
    if (must_load()) run_smoke(subject, worker_, request_, expectations_, report_);
    extensions_->load(subject, worker_);
    if (selection_.wants(Suite::CTest)) {
      const auto features = report_.torch.runtime ? report_.torch.runtime->features : std::set<std::string>();
      run_ctest({subject, selection_, features}, request_.tests_folder, report_.observations);
    }
    const auto did_not_load = [](const Observation& observation) {
      return observation.id == "build/load" && observation.is_fault();
    };
    BenchOptions bench = request_.bench;
    if (!cases_.empty()) bench.cases_digest = digest_of_cases(cases_);
    if (selection_.wants(Suite::Bench) &&
        std::none_of(report_.observations.begin(), report_.observations.end(), did_not_load))
      run_bench(subject, worker_, {selection_, bench, request_.worker}, report_);
  }

  const Request& request_;
  const Selection& selection_;
  const Installation& installation_;
  Report& report_;
  Cache cache_;
  std::string cases_;
  Expectations expectations_;
  std::optional<ExtensionChecks> extensions_;
  WorkerFiles worker_;
  std::optional<Subject> subject_;
};

}  // namespace

Report verify(const Request& request, const Installation& installation) {
  const auto start = Clock::now();
  Report report;
  report.started = utc_now();
  report.seed = request.run.seed;
  std::optional<Verification> verification;
  const auto noting_problems = [&](const std::function<void()>& step) {
    try {
      step();
    } catch (const std::exception& error) {
      report.problem = error.what();
    }
  };
  noting_problems([&] { verification.emplace(request, installation, report).run(); });
  if (verification) noting_problems([&] { verification->answer_expectations(); });
  if (verification) verification->report_extensions();
  conclude(report, request);
  if (verification) noting_problems([&] { verification->look_into_failures(); });
  report.seconds = seconds_since(start);
  return report;
}

}  // namespace vt
