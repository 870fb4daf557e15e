#include "harness/model/encoding.h"
#include "harness/model/wording.h"
#include "suites/bench/compared.h"
#include "suites/bench/count_comparison.h"
#include "suites/bench/drift.h"

namespace vt {
namespace {

std::string why_times_are_advice(const Baseline& saved, const Host& host) {
  if (saved.cpu != printable(host.cpu) || saved.arch != host.arch)
    return "the baseline is from another CPU (" + saved.cpu + ", " + saved.arch.name() + ')';
  if (saved.threads == host.cores) return "";
  return "the baseline was made with " + count_of(saved.threads, "thread") + ", and this run has " +
         std::to_string(host.cores);
}

class SavedComparison {
 public:
  SavedComparison(Session& session, const Host& host, const BenchOptions& options)
      : session_(session), host_(host), threshold_(options.threshold / 100) {
    compared_.saved = read_baseline(options.baseline);
    const std::string advice = why_times_are_advice(saved(), host);
    compared_.baseline = {BaselineKind::Saved,
                          absolute_path(options.baseline),
                          value_or_empty(saved().build, "version"),
                          saved().saved,
                          options.threshold,
                          !advice.empty()};
    if (!advice.empty()) {
      compared_.notes.push_back(
          {"bench/baseline", kConcern, advice + ", so its times are advice and fail nothing",
           "Save a baseline on this kind of machine, or compare with another libtorch."});
    }
    const std::string its_cases = value_or_empty(saved().build, kCasesTrait);
    for (const auto& [id, samples] : saved().times) {
      if (its_cases.empty() || its_cases == options.cases_digest || !id.starts_with("custom/"))
        compared_.its_kernels.push_back(id);
    }
    compared_.differences = differences(saved().build, describe_for_speed(session.candidate.build()));
  }

  Compared compare(const Strings& kernels) && {
    session_.top_up(kernels, kRoundsAlone);
    // Between the two series of times, so that they meet different moods of the machine.
    session_.count(kernels, saved().counts.how.counter);
    const Strings shared = shared_by(kernels, compared_.its_kernels);
    Strings suspects;
    for (const auto& id : shared) {
      if (session_.candidate.failures.contains(id)) continue;
      const Comparison timed = by_time(id, 0);
      const Comparison& found = compared_.kernels[id] = by_count(id).value_or(timed);
      const bool could_fail = found.of == Measure::Time ||
                              (found.change != Change::Slower && !compared_.baseline.times_are_advice);
      if (timed.change == Change::Slower && could_fail) suspects.push_back(id);
    }
    session_.top_up(suspects, 2 * kRoundsAlone);
    for (const auto& id : suspects) {
      if (!session_.candidate.failures.contains(id)) confirm(id);
    }
    note_counts_left_out();
    return std::move(compared_);
  }

 private:
  [[nodiscard]] const Baseline& saved() const { return compared_.saved; }

  [[nodiscard]] DataSize data_size_of(const std::string& id) const {
    return session_.work.at(id).bytes > session_.work.at("calibration/memory").bytes
               ? DataSize::BeyondCalibration
               : DataSize::WithinCalibration;
  }

  [[nodiscard]] Comparison by_time(const std::string& id, std::size_t first_round) const {
    const Samples& all = session_.times.at(id);
    const Estimate ratio =
        ratio_to_saved(id, {all.begin() + static_cast<std::ptrdiff_t>(first_round), all.end()},
                       session_.times, saved().times, data_size_of(id));
    const bool is_meaningless =
        id.ends_with("/threads") && (cores_were_contended(session_.times, host_.cores) ||
                                     cores_were_contended(saved().times, saved().threads));
    return {ratio, is_meaningless ? Change::Inconclusive : classify(ratio, threshold_)};
  }

  std::optional<Comparison> by_count(const std::string& id) {
    if (!session_.counts || !session_.counts->instructions.contains(id)) return std::nullopt;
    if (!saved().counts.instructions.contains(id)) {
      unlike_["the baseline has no instruction counts for them"].push_back(id);
      return std::nullopt;
    }
    if (const std::string reason = why_unlike(saved().counts.how, session_.counts->how, id);
        !reason.empty()) {
      unlike_[reason].push_back(id);
      return std::nullopt;
    }
    return compare_counts(session_.counts->instructions.at(id), saved().counts.instructions.at(id),
                          saved().counts.how.counter, threshold_);
  }

  void confirm(const std::string& id) {
    const Comparison again = by_time(id, kRoundsAlone);
    Comparison& found = compared_.kernels.at(id);
    if (again.change == Change::Slower) {
      found = again;
    } else if (found.of == Measure::Time) {
      found = {again.ratio, Change::Inconclusive};
    }
  }

  void note_counts_left_out() {
    if (!session_.counts || session_.counts->instructions.empty()) return;
    Strings findings;
    for (const auto& [reason, ids] : unlike_)
      findings.push_back("the counts of " + count_of(ids.size(), "kernel") + " were not compared, as " +
                         reason);

    // A fall from AVX-512 to AVX2 leaves Valgrind's counts as they were.
    for (const auto& [trait, before, after] : compared_.differences) {
      if (trait == "dispatch level" && !compared_.baseline.times_are_advice &&
          session_.counts->how.dispatch == saved().counts.how.dispatch)
        findings.push_back(
            fmt::format("the dispatch level is {} in the baseline and {} here, which the counts cannot show",
                        before, after));
    }
    if (!findings.empty()) {
      compared_.notes.push_back(from_findings(
          "bench/baseline/counts", findings, kConcern,
          "Save a new baseline from the old build on this machine, or compare with that build itself."));
    }
  }

  Session& session_;
  const Host& host_;
  double threshold_;
  Compared compared_;
  std::map<std::string, Strings> unlike_;  // kernels, by the reason
};

}  // namespace

Compared compare_with_saved(Session& session, const Strings& kernels, const Host& host,
                            const BenchOptions& options) {
  return SavedComparison(session, host, options).compare(kernels);
}

}  // namespace vt
