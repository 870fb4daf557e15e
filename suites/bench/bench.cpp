#include "suites/bench/bench.h"

#include "harness/model/encoding.h"
#include "harness/model/error.h"
#include "harness/model/judge.h"
#include "harness/model/wording.h"
#include "harness/report/benchmarks.h"
#include "harness/report/saved.h"
#include "probes/package/archive.h"
#include "suites/bench/assess.h"
#include "suites/bench/drift.h"
#include "suites/bench/plausibility.h"
#include "suites/bench/workload.h"

namespace vt {
namespace {

// A saved baseline's own scatter stays in every later comparison.
constexpr std::size_t kRoundsToSave = 15;

bool is_saved_baseline(const fs::path& path) {
  return is_file(path) && !is_archive(path) && !find_layout(path);
}

class BenchRun {
 public:
  BenchRun(const Subject& subject, const WorkerFiles& files, const BenchRequest& request, Report& report)
      : subject_(subject),
        request_(request),
        selection_(request.selection),
        options_(request.options),
        host_(subject.target.host),
        report_(report),
        session_(subject, files) {}

  void run() {
    session_.candidate.start();  // also brings the libraries into memory, before loading is timed
    if (!report_.torch.runtime) report_.torch = session_.candidate.build();
    kernels_ = session_.candidate.kernels(selection_, report_.observations);
    if (selection_.list_only) {
      for (const auto& id : kernels_) report_.observations.push_back({"bench/" + id, kListed});
    }
    if (!selection_.list_only && kernels_.empty() && options_.names_a_file())
      throw Unverified(
          "no kernel was timed, since no --filter matches one that this build can run; --list shows the ids");
    if (selection_.list_only || kernels_.empty()) return;
    measure();
    report_kernels();
    if (!report_.benchmarks.empty())
      append(report_.observations,
             assess_plausibility(report_.benchmarks, capacity(), times_at_lowest_level(), report_.torch));
    save();
  }

 private:
  void measure() {
    if (is_saved_baseline(options_.baseline)) {
      compared_ = compare_with_saved(session_, kernels_, host_, options_);
    } else if (!options_.baseline.empty()) {
      compared_ = compare_with_build(session_, kernels_, subject_, request_);
    }
    session_.top_up(kernels_, kRoundsAlone);
    // Beside another libtorch, counts serve only a later run.
    if (!session_.counts && (!compared_ || keeps_results())) session_.count(kernels_, Counter::Hardware);
    if (!options_.save_baseline.empty()) session_.top_up(kernels_, kRoundsToSave);
  }

  [[nodiscard]] bool keeps_results() const {
    return !options_.save_baseline.empty() || !options_.history.empty();
  }

  void report_kernels() {
    for (const auto& id : kernels_) {
      if (session_.candidate.failures.contains(id)) {
        report_.observations.push_back(session_.candidate.failures.at(id));
      } else {
        report_.benchmarks.push_back(benchmark_of(id));
      }
    }
    add_workload();
    report_.benchmarks = worst_first(report_.benchmarks);
    if (compared_) {
      report_.baseline = compared_->baseline;
      Observations notes = compared_->notes;
      if (!report_.benchmarks.empty()) notes.insert(notes.begin(), assess_sensitivity(report_));
      for (auto& note : notes) note.comes_with = "bench/*";
      append(report_.observations, notes);
    }
    report_counting();
    for (const auto& benchmark : report_.benchmarks) report_.observations.push_back(assess(benchmark));
    if (compared_) report_removed_kernels(compared_->its_kernels);
  }

  void add_workload() {
    std::vector<Benchmark*> operators;
    for (auto& one : report_.benchmarks) {
      if (session_.candidate.is_in_workload(one.id)) operators.push_back(&one);
    }
    if (!operators.empty())
      report_.benchmarks.push_back(workload_ = sum_of_workload(operators, options_.threshold / 100));
  }

  [[nodiscard]] Observation assess(const Benchmark& benchmark) const {
    Observation observation =
        compared_ ? assess_kernel(benchmark, *compared_) : Observation{"bench/" + benchmark.id};
    if (benchmark.id == kWorkload) {
      if (const std::string causes = describe_causes(report_.benchmarks); !causes.empty())
        observation.message.insert(first_line(observation.message).size(), "; " + causes);
      observation.comes_with = "bench/custom";
    } else if (benchmark.adds_to_workload && !observation.is<Right>() &&
               !may_move_workload(benchmark, workload_, options_.threshold / 100)) {
      return {observation.id, kRight,
              first_line(observation.message) + ", which is too little of the whole to matter"};
    }
    return observation;
  }

  [[nodiscard]] Benchmark benchmark_of(const std::string& id) const {
    const Estimate seconds = typical_seconds(session_.times.at(id));
    const Timing& work = session_.work.at(id);
    Benchmark benchmark{id, threads_for(id, host_), seconds.value, seconds.interval, work.flops, work.bytes};
    if (session_.counts && session_.counts->instructions.contains(id))
      benchmark.instructions = session_.counts->instructions.at(id);
    if (compared_) add_comparison(benchmark, *compared_);
    return benchmark;
  }

  void report_counting() {
    if (!session_.counts) return;
    const CountsTaken& counts = *session_.counts;
    append(report_.observations, counts.deaths);
    if (!counts.instructions.empty()) report_.counting = counts.how;
    if (counts.problem.empty()) return;
    // Where nothing can be done about it, or nothing is lost by it, a warning would only be noise.
    const bool are_missed = !counts.fix.empty() && options_.names_a_file();
    report_.observations.push_back(
        {.id = "bench/instructions",
         .outcome = are_missed ? kConcern : kSkipped,
         .message = (counts.instructions.empty() ? "none were counted: " : "only some were counted: ") +
                    counts.problem,
         .fix = counts.fix,
         .incidental = true,
         .advisory = true});
  }

  void report_removed_kernels(const Strings& theirs) {
    for (const auto& id : theirs) {
      if (is_one_of(id, kernels_) || id.starts_with("calibration/") || !selection_.selects("bench/" + id))
        continue;
      const bool skipped = std::any_of(report_.observations.begin(), report_.observations.end(),
                                       [&](const Observation& one) { return one.id == "bench/" + id; });
      report_.observations.push_back(
          {.id = "bench/" + id,
           .outcome = kConcern,
           .message = skipped ? "removed: the baseline has this kernel, but this build cannot run it"
                              : "removed: only the baseline has this kernel",
           .fix = "If that is meant, make a new baseline.",
           .cause = "removed kernel",
           .comes_with = "bench/*"});
    }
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
      if (const auto timing = session_.candidate.time(id, 0)) {
        seconds[id] = timing->fastest;
      } else {
        report_.observations.push_back(session_.candidate.failures.at(id));
      }
    }
    session_.candidate.stop();
    return seconds;
  }

  void save() const {
    const bool has_failed = !faults_of_build(report_.observations, report_.torch).empty();
    if (!options_.history.empty() && !report_.benchmarks.empty())
      append_to_history(options_.history, report_, has_failed ? Verdict::Failed : Verdict::Verified);
    if (options_.save_baseline.empty()) return;
    if (has_failed) return log_warning("a check failed, so " + options_.save_baseline + " is left as it was");
    warn_of_kernels_dropped();
    StringMap traits = describe_for_speed(session_.candidate.build());
    if (!options_.cases_digest.empty()) traits[kCasesTrait] = options_.cases_digest;
    write_baseline(options_.save_baseline, {report_.started, host_.cpu, host_.arch, host_.cores, traits,
                                            session_.times, session_.counts.value_or(CountsTaken{})});
  }

  void warn_of_kernels_dropped() const {
    if (read_if_present(options_.save_baseline).empty()) return;
    Strings dropped;
    const Baseline old = read_baseline(options_.save_baseline);
    for (const auto& [id, samples] : old.times) {
      if (!session_.times.contains(id)) dropped.push_back(id);
    }
    if (!dropped.empty())
      log_warning(options_.save_baseline +
                  " loses the kernels that this run left out: " + first_few(dropped));
  }

  const Subject& subject_;
  const BenchRequest& request_;
  const Selection& selection_;
  const BenchOptions& options_;
  const Host& host_;
  Report& report_;
  Session session_;
  Strings kernels_;
  std::optional<Compared> compared_;
  Benchmark workload_;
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
    const std::string reason = subject.target.wine ? "speed is never judged from Linux under Wine"
                                                   : "speed is never judged on an emulated or translated CPU";
    if (request.options.names_a_file()) throw Unverified(reason);
    report.observations.push_back({"bench/kernels", kSkipped, reason});
    return;
  }
  BenchRun(subject, files, request, report).run();
}

}  // namespace vt
