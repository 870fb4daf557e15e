#include "harness/worker/runner/check_test.h"

#include <gtest/gtest.h>
#include <utility>
#include "harness/protocol/evidence_keys.h"
#include "harness/protocol/needs.h"
#include "harness/worker/recorder/profiler.h"
#include "harness/worker/recorder/recorder.h"
#include "harness/worker/reference/array.h"
#include "harness/worker/runner/imitated_cpu.h"
#include "harness/worker/runner/process_state.h"
#include "harness/worker/runner/result_reporter.h"
#include "harness/worker/runner/source_version.h"

namespace vt {
namespace {

// The CPU got its 16-bit kernels one by one, up to PyTorch 2.4.
bool predates_kernel(const std::string& error) {
  return is_before("2.4") &&
         (error.ends_with("not implemented for 'Half'") || error.ends_with("not implemented for 'BFloat16'"));
}

bool compares_doubles(const std::string& id) {
  return id.starts_with("vec/") && (id.ends_with("/float64") || id.ends_with("/complex128"));
}

class CheckTest : public testing::Test {
 public:
  CheckTest(const RegisteredCheck& entry, RunSettings& settings) : entry_(entry), settings_(settings) {}

 private:
  void TestBody() override {
    seed_inputs(settings_.seed, entry_.check.id);
    libtorch::note_activity(settings_.runs_own_checks ? "this check" : "the check's set-up");
    try {
      settings_.threads.prepare_for(entry_.check);
      if (recorder::is_on())
        recorder::note_setting(recording::kThreads, std::to_string(libtorch::thread_count()));
      if (!profiler::leave_out_onednn()) skip("oneDNN cannot be turned off");
      entry_.body();
    } catch (const EarlyEnd& end) {
      report(end);
      if (end.kind == EarlyEnd::Kind::Fail && profiler::is_on() && !profiler::has_just_profiled())
        profile_body();
    } catch (const BeyondBridge& lack) {
      RecordProperty(kStatusProperty, "blocked");
      RecordProperty(kEvidencePrefix + evidence_keys::kBeyondBridge, "");
      GTEST_SKIP() << "the prebuilt bridge cannot run this check on this libtorch: " << lack.message;
    } catch (const std::exception& error) {
      if (!settings_.runs_own_checks && predates_kernel(error.what()))
        GTEST_SKIP() << "this PyTorch version has no such kernel: " << error.what();
      const std::string text = error.what();
      if (!settings_.runs_own_checks && comes_of_real_cpu(text)) GTEST_SKIP() << kSeesRealCpu;
      RecordProperty(kEvidencePrefix + evidence_keys::kThrew, evidence_keys::kError);
      RecordProperty(kEvidencePrefix + evidence_keys::kErrorText, text.substr(0, text.find('\n')));
      ADD_FAILURE_AT(entry_.place.file, entry_.place.line) << libtorch::last_call() << " threw: " << text;
    }
  }

  // A check of cases has sampled just its wrong run. Any other is sampled up to its failure.
  void profile_body() const {
    profiler::profile(profiling::kWrong, [&] {
      seed_inputs(settings_.seed, entry_.check.id);
      entry_.body();
    });
    profiler::has_just_profiled();
  }

  void report(const EarlyEnd& end) {
    for (const auto& [key, value] : end.details) RecordProperty(kEvidencePrefix + key, value);
    if (end.kind == EarlyEnd::Kind::Pass) return RecordProperty(kNoteProperty, end.message);
    if (end.kind == EarlyEnd::Kind::Warn) RecordProperty(kStatusProperty, "warn");
    if (end.kind == EarlyEnd::Kind::GiveUp) RecordProperty(kStatusProperty, "blocked");
    if (end.kind != EarlyEnd::Kind::Fail) GTEST_SKIP() << end.message;
    if (compares_doubles(entry_.check.id) && !references_are_exact())
      RecordProperty(kEvidencePrefix + evidence_keys::kInexactReference, "");
    ADD_FAILURE_AT(end.place.file, end.place.line) << end.message;
  }

  void TearDown() override {
    if (HasFailure()) settings_.threads.note_failure_of(entry_.check);
    const std::string change = restore_float_state();
    if (change.empty()) return;
    RecordProperty(kEvidencePrefix + evidence_keys::kChangedFloatState, "");
    ADD_FAILURE_AT(entry_.place.file, entry_.place.line)
        << "after " << libtorch::last_call() << ", " << change;
  }

  const RegisteredCheck& entry_;
  RunSettings& settings_;
};

}  // namespace

// A fault of the threads must not show as one of the vector kernels, or of a device. The native pool cannot
// be resized.
void ThreadPolicy::prepare_for(const Check& check) {
  const std::string suite = check.id.substr(0, check.id.find('/'));
  const bool compares_kernels = suite == "vec" || suite == "ops" || suite == "deep" || suite == "mps" ||
                                suite == "cuda" || check.needs.find(needs::kCaseFile) != std::string::npos;
  const bool alone = (is_team_broken_ || compares_kernels) && libtorch::parallel_backend() == "openmp";
  if (alone && withheld_ == 0) {
    withheld_ = libtorch::thread_count();
    if (withheld_ > 1 || is_team_broken_) libtorch::set_thread_count(1);
  } else if (!alone && withheld_ > 0) {
    libtorch::set_thread_count(std::exchange(withheld_, 0));
  }
}

void register_as_test(const RegisteredCheck& entry, const std::string& suite, const std::string& name,
                      RunSettings& settings) {
  // Newer versions of GoogleTest sort a suite by file and line, so one place for all keeps their order.
  testing::RegisterTest(suite.c_str(), name.c_str(), nullptr, nullptr, __FILE__, __LINE__,
                        [&entry, &settings]() -> testing::Test* { return new CheckTest(entry, settings); });
}

}  // namespace vt
