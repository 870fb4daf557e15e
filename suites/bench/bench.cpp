#include "suites/bench/bench.h"

#include "harness/model/encoding.h"
#include "harness/model/error.h"
#include "harness/model/wording.h"
#include "harness/report/saved.h"
#include "probes/package/archive.h"
#include "suites/bench/drift.h"
#include "suites/bench/gate.h"
#include "suites/bench/plausibility.h"
#include "suites/bench/session.h"

namespace vt {
namespace {

constexpr int kRoundsAlone = 5;
// A saved baseline's own scatter stays in every later comparison.
constexpr int kRoundsToSave = 15;

bool is_saved_baseline(const fs::path& path) {
  return is_file(path) && !is_archive(path) && !find_layout(path);
}

class BenchRun {
 public:
  BenchRun(const Subject& subject, const WorkerFiles& files, const BenchRequest& request, Report& report)
      : subject_(subject),
        selection_(request.selection),
        options_(request.options),
        worker_options_(request.worker),
        host_(subject.target.host),
        report_(report),
        session_(subject, files) {}

  void run() {
    session_.candidate.start();  // also brings the libraries into memory, before loading is timed
    if (!report_.torch.runtime) report_.torch = session_.candidate.build();
    kernels_ = session_.candidate.kernels(selection_, report_.checks);
    if (selection_.list_only) {
      for (const auto& id : kernels_) report_.checks.push_back({"bench/" + id, Status::Planned});
    }
    if (selection_.list_only || kernels_.empty()) return;
    if (is_saved_baseline(options_.baseline)) {
      compare_with_saved(read_baseline(options_.baseline));
    } else if (!options_.baseline.empty()) {
      compare_with_build();
    }
    top_up(options_.save_baseline.empty() ? kRoundsAlone : kRoundsToSave);
    for (const auto& id : kernels_) report_kernel(id);
    if (!session_.times.empty())
      append(report_.checks,
             judge_plausibility(report_.benchmarks, capacity(), times_at_lowest_level(), report_.torch));
    save();
  }

 private:
  // Also notes the kernels that only one side has.
  Strings shared_with(const Strings& theirs) {
    for (const auto& id : theirs) {
      if (is_one_of(id, kernels_) || id.starts_with("calibration/") || !selection_.selects("bench/" + id))
        continue;
      const bool skipped =
          std::erase_if(report_.checks, [&](const Result& result) { return result.id == "bench/" + id; }) > 0;
      report_.checks.push_back(
          {.id = "bench/" + id,
           .status = Status::Warn,
           .message = skipped ? "removed: the baseline has this kernel, but this build cannot run it"
                              : "removed: only the baseline has this kernel",
           .fix = "If that is meant, make a new baseline.",
           .cause = "removed kernel"});
    }
    Strings shared = kernels_;
    std::erase_if(shared, [&](const std::string& id) { return !is_one_of(id, theirs); });
    return shared;
  }

  void compare_with_build() try {
    Build build{.path = absolute_path(options_.baseline)};
    const BuildFiles found = find_build(build.path, subject_.cache);
    read_build(build, found.layout, host_);
    const Subject other{subject_.installation,
                        subject_.cache,
                        found.layout,
                        found.unpacked,
                        build,
                        choose_target(subject_.target.options, build, found.layout, host_)};
    if (other.target.foreign) throw CannotRunHere("it is for " + build.arch.name());
    const WorkerFiles files = obtain_worker(other, worker_options_);
    Contender baseline(other, files);
    baseline.start();
    differences_ = differences(describe_for_speed(baseline.build()), describe_for_speed(report_.torch));
    Results skipped;
    const Gate gate{[&](const Strings& ids) { return session_.paired_round(ids, baseline); },
                    [](const std::string&, const Samples& samples, std::size_t count) {
                      return estimate(locate(samples), count);
                    },
                    options_.threshold / 100};
    comparisons_ = gate.compare(shared_with(baseline.kernels(selection_, skipped)));
    baseline_failures_ = baseline.failures;
  } catch (const BrokenBuild& error) {
    throw Unverified("the baseline " + options_.baseline + " is broken: " + error.what());
  } catch (const CannotRunHere& error) {
    throw Unverified(std::string("the baseline cannot be used: ") + error.what());
  }

  void compare_with_saved(const Baseline& saved) {
    if (saved.cpu != printable(host_.cpu) || saved.arch != host_.arch) {
      only_advice_ = "the baseline is from another CPU (" + saved.cpu + ", " + saved.arch.name() + ')';
    } else if (saved.threads != host_.cores) {
      only_advice_ = "the baseline was made with " + count_of(saved.threads, "thread") +
                     ", and this run has " + std::to_string(host_.cores);
    }
    if (!only_advice_.empty()) {
      report_.checks.push_back(
          {"bench/baseline", Status::Warn, only_advice_ + ", so its ratios are advice and fail nothing",
           "Save a baseline on this kind of machine, or compare with another libtorch."});
    }
    differences_ = differences(saved.build, describe_for_speed(report_.torch));
    Strings theirs;
    for (const auto& [id, samples] : saved.times) theirs.push_back(id);
    const Gate gate{[&](const Strings& ids) { return session_.round(ids); },
                    [&](const std::string& id, const Samples& samples, std::size_t count) {
                      return ratio_to_saved(id, samples, session_.times, saved.times, count);
                    },
                    options_.threshold / 100};
    comparisons_ = gate.compare(shared_with(theirs));
    for (auto& [id, comparison] : comparisons_) {
      if (id.ends_with("/threads") && comparison.change == Change::Slower &&
          cores_were_contended(session_.times, host_.cores))
        comparison.change = Change::Inconclusive;
    }
  }

  void top_up(std::size_t rounds) {
    while (true) {
      Strings wanting = kernels_;
      std::erase_if(wanting, [&](const std::string& id) {
        return session_.candidate.failures.contains(id) ||
               (session_.times.contains(id) && session_.times[id].size() >= rounds);
      });
      if (wanting.empty()) return;
      session_.round(wanting);
    }
  }

  void report_kernel(const std::string& id) {
    if (session_.candidate.failures.contains(id))
      return report_.checks.push_back(session_.candidate.failures.at(id));
    const Estimate seconds = estimate(locate(logarithms_of(session_.times.at(id))), 1);
    Benchmark benchmark{id,
                        threads_for(id, host_),
                        seconds.value,
                        seconds.interval,
                        session_.work[id].flops,
                        session_.work[id].bytes};
    Result result{"bench/" + id};
    if (comparisons_.contains(id)) {
      const auto& [ratio, change] = comparisons_.at(id);
      benchmark.ratio = ratio.value;
      benchmark.interval = ratio.interval;
      benchmark.change = change;
      judge_change(benchmark, result);
    } else if (baseline_failures_.contains(id)) {
      result = {result.id, Status::Warn,
                "not compared, as the baseline failed: " + baseline_failures_.at(id).message};
    } else if (!options_.baseline.empty()) {
      result = {.id = result.id,
                .status = Status::Warn,
                .message = "new: the baseline lacks this kernel",
                .fix = "Make a new baseline.",
                .cause = "new kernel"};
    }
    report_.benchmarks.push_back(benchmark);
    report_.checks.push_back(result);
  }

  void judge_change(const Benchmark& benchmark, Result& result) const {
    result.message = benchmark.change.name() + ": takes " + fixed(benchmark.ratio, 3) +
                     " times as long as the baseline (" + fixed(benchmark.interval.low, 3) + " to " +
                     fixed(benchmark.interval.high, 3) + ')';
    result.cause = benchmark.change.name();
    if (benchmark.change == Change::Inconclusive) {
      result.status = Status::Warn;
      result.fix =
          "The machine was too noisy to rule out a slowdown. Time it again with --filter, or on a quieter "
          "machine.";
    }
    if (benchmark.change != Change::Slower) return;
    result.status = only_advice_.empty() ? Status::Fail : Status::Warn;
    result.message +=
        '\n' + (differences_.empty() ? "the builds have the same BLAS, OpenMP, flags and dispatch level"
                                     : join(differences_, "\n"));
    result.fix = differences_.empty() ? "Look at what changed in the source or in a library that it loads."
                                      : "Undo the differences above one at a time.";
  }

  [[nodiscard]] Capacity capacity() {
    const auto fastest = [&](const char* name) {
      return *std::min_element(session_.times.at(name).begin(), session_.times.at(name).end());
    };
    return {session_.work["calibration/arithmetic"].flops / fastest("calibration/arithmetic"),
            session_.work["calibration/memory"].bytes / fastest("calibration/memory"),
            cores_were_contended(session_.times, host_.cores)};
  }

  std::map<std::string, double> times_at_lowest_level() {
    std::map<std::string, double> seconds;
    Strings ids = kVectorKernels;
    std::erase_if(ids, [&](const std::string& id) { return !is_one_of(id, kernels_); });
    if (ids.empty() || !report_.torch.runtime.value().dispatch.is_one_of({Level::Avx2, Level::Avx512}))
      return seconds;
    session_.candidate.start(Level::Default);
    for (const auto& id : ids) {
      if (const auto timing = session_.candidate.time(id, 0)) seconds[id] = timing->fastest;
    }
    session_.candidate.stop();
    return seconds;
  }

  void save() const {
    if (!options_.history.empty() && !report_.benchmarks.empty())
      append_to_history(options_.history, report_);
    if (options_.save_baseline.empty()) return;
    if (count(report_.checks, Status::Fail) > 0)
      return log_warning("a check failed, so " + options_.save_baseline + " is left as it was");
    write_baseline(options_.save_baseline,
                   {host_.cpu, host_.arch, host_.cores, describe_for_speed(report_.torch), session_.times},
                   report_.started);
  }

  const Subject& subject_;
  const Selection& selection_;
  const BenchOptions& options_;
  const WorkerOptions& worker_options_;
  const Host& host_;
  Report& report_;
  Session session_;
  Strings kernels_;
  std::map<std::string, Comparison> comparisons_;
  std::map<std::string, Result> baseline_failures_;
  Strings differences_;
  std::string only_advice_;
};

}  // namespace

void check_bench_files(const BenchOptions& options) {
  if (!options.baseline.empty() && !fs::exists(options.baseline))
    throw Unverified("--baseline " + options.baseline + " does not exist");
  if (is_saved_baseline(options.baseline)) read_baseline(options.baseline);
  // Only a baseline is ever overwritten.
  if (is_folder(options.save_baseline) || !read_if_present(options.save_baseline).empty())
    read_baseline(options.save_baseline);
  if (!options.history.empty() && fs::exists(options.history)) check_history(options.history);
}

void run_bench(const Subject& subject, const WorkerFiles& files, const BenchRequest& request,
               Report& report) {
  if (subject.target.host.emulated || subject.target.foreign) {
    const std::string reason = "speed is never judged on an emulated or translated CPU";
    if (request.options.names_a_file()) throw Unverified(reason);
    report.checks.push_back({"bench/kernels", Status::Skip, reason});
    return;
  }
  BenchRun(subject, files, request, report).run();
}

}  // namespace vt
