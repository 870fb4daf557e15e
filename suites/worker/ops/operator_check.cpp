#include "suites/worker/ops/operator_check.h"

#include <algorithm>
#include <chrono>
#include <cmath>
#include "harness/protocol/channel.h"
#include "harness/protocol/evidence_keys.h"
#include "harness/worker/recorder/profiler.h"
#include "harness/worker/recorder/recorder.h"
#include "harness/worker/reference/array.h"
#include "harness/worker/runner/features.h"
#include "harness/worker/runner/imitated_cpu.h"
#include "harness/worker/runner/source_version.h"
#include "suites/worker/device/attention.h"
#include "suites/worker/ops/errors.h"
#include "suites/worker/ops/exchange.h"
#include "suites/worker/ops/profiles.h"
#include "suites/worker/ops/slope.h"
#include "suites/worker/ops/users_cases.h"
#include "suites/worker/ops/users_errors.h"
#include "suites/worker/ops/users_results.h"
#include "suites/worker/ops/variants.h"

namespace vt::ops {
namespace {

using Seconds = std::chrono::duration<double>;

constexpr std::size_t kMostFindings = 64;

// "" stands for the engine as it is.
std::vector<std::string> engines_for(const cases::Options& options) {
  if (options.engines.empty()) return {""};
  std::vector<std::string> engines = libtorch::quantised_engines();
  const cases::Texts wanted = cases::split_outside(options.engines, " ");
  std::erase_if(engines, [&](const std::string& engine) {
    return wanted[0] != cases::kEveryEngine &&
           std::find(wanted.begin(), wanted.end(), engine) == wanted.end();
  });
  return engines;
}

// "" if the case can run here.
std::string why_left_out(const cases::Options& options) {
  if (options.is_large && !options.is_users() && std::getenv(channel::kOnlySmallCasesVariable) != nullptr)
    return "its cases are too large for an emulator";
  return options.asks_cpu && is_level_made_by_variables() ? kSeesRealCpu : "";
}

// A known hang would cost every run the whole timeout, at each level. What the call took on one thread says
// how slow this machine is.
std::optional<ShortTimeout> timeout_for(const cases::Options& options, const Variant& variant,
                                        double seconds_alone) {
  constexpr double kSlack = 50;
  if (options.may_hang.empty() || variant.threads == 1) return std::nullopt;
  const std::vector<std::string> present = features();
  if (std::find(present.begin(), present.end(), options.may_hang) == present.end()) return std::nullopt;
  return std::optional<ShortTimeout>(std::in_place, std::ceil(kSlack * seconds_alone + 0.5));
}

// The result must be able to take the first input's place.
bool can_run_in_place(const Trial& wide, const Inputs& inputs) {
  if (wide.result_count != 1 || inputs.arguments.empty()) return false;
  const auto& result = wide.outputs[0].numbers;
  return result && result->dtype == wide.variant.dtype && result->shape == inputs.arguments[0].shape;
}

// Each element of a result must come from the same element of each input.
bool can_run_in_part(const Trial& wide, const Inputs& inputs) {
  const auto& first = wide.outputs.at(0).numbers;
  if (!first || first->shape.size() != 1) return false;
  const auto fits = [&](const Drawn& input) { return input.shape.empty() || input.shape == first->shape; };
  return std::all_of(inputs.arguments.begin(), inputs.arguments.end(), fits);
}

// The gradient of a 0-dim input is a sum over all elements, which a part of them cannot give.
void drop_summed_gradients(Trial& trial, const Inputs& inputs) {
  for (std::size_t i = trial.result_count; i < trial.outputs.size(); ++i) {
    if (inputs.arguments[i - trial.result_count].shape.empty()) trial.outputs[i].numbers.reset();
  }
}

const char* status_of(const Finding& finding) {
  if (finding.is_failure()) return "fail";
  return finding.kind == Finding::Kind::NotOffered ? "skip"
         : finding.kind == Finding::Kind::Mistake  ? "blocked"
                                                   : "warn";
}

class OperatorCheck {
 public:
  OperatorCheck(const Operator& entry, const std::string& device)
      : entry_(entry),
        device_(device),
        errors_(entry.name, entry.cases[0].row.options),
        exchange_(entry.id, device.empty()) {}

  [[noreturn]] void run() {
    const std::uint64_t seed = random_bits();
    for (const auto& one : entry_.cases) {
      case_ = &one;
      title_ = one.program;
      if (!options().runs_on(device_)) continue;
      if (const std::string why = why_left_out(options()); !why.empty()) {
        why_left_out_ = why;
        continue;
      }
      if (!options().since.empty() && is_before(options().since)) {
        errors_.note_too_old();
        continue;
      }
      try {
        run_case(seed);
      } catch (const std::logic_error& error) {
        if (!options().is_users()) throw;
        note(Finding{Finding::Kind::Mistake, error.what()});
      }
    }
    finish();
  }

 private:
  [[nodiscard]] const cases::Options& options() const { return case_->row.options; }

  void run_case(std::uint64_t seed) {
    if (options().is_users()) load_users_libraries();
    program_ = parse_program(case_->program);
    if (options().check.empty() || program_.same_as.empty()) {
      formula_for_cpu_.reset();
    } else {
      formula_for_cpu_ = program_;
      formula_for_cpu_->results = program_.same_as;
    }
    for (const auto& engine : engines_for(options())) {
      if (!engine.empty()) libtorch::use_quantised_engine(engine);
      title_ = case_->program + (engine.empty() ? "" : ", under " + engine);
      for (const auto& family : families_with_references(case_->row)) {
        // So that no case's inputs depend on what an earlier one did in this build.
        seed_inputs(seed, case_->program + name_of(family.back()));
        Inputs inputs =
            draw_inputs(program_.inputs, family, options().is_users() ? Ranges::Real : Ranges::Chosen);
        inputs.is_exact = options().is_exact;
        run_family(family, inputs);
      }
    }
  }

  [[nodiscard]] bool is_added(DType dtype) const {
    const cases::Texts& named = case_->row.dtypes;
    return std::find(named.begin(), named.end(), name_of(dtype)) == named.end();
  }

  [[nodiscard]] const Program& program_for(const Variant& variant) const {
    return formula_for_cpu_ && variant.device.empty() ? *formula_for_cpu_ : program_;
  }

  void prepare() const {
    // Fixed, so that a test of statistics cannot fail by chance.
    if (options().is_seeded) libtorch::seed(1);
  }

  // Variants on threads follow each other, and share a team, since starting one can be slow.
  void use_threads(int count) {
    if (count == 1) team_.reset();
    if (count > 1 && !team_) team_.emplace(count, options().threads > 1 || recorder::is_on());
  }

  std::optional<Trial> attempt(const Variant& variant, Inputs& inputs, Outputs* other_side) {
    if (!errors_.is_worth_trying(variant, Pass::Forward)) return std::nullopt;
    const bool with_gradients = !options().is_without_gradients && !is_integer(variant.dtype) &&
                                variant.layout != Layout::InPlace &&
                                errors_.is_worth_trying(variant, Pass::Backward);
    use_threads(variant.threads);
    std::optional<Trial> trial;
    try {
      prepare();
      const OnlyAttention backend(variant.device.empty() ? "" : options().attention);
      Run run(program_for(variant), inputs, variant, with_gradients);
      Outputs results = run.forward();
      if (other_side != nullptr) *other_side = run.other_side();
      trial = Trial{.variant = variant, .outputs = {}, .result_count = results.size()};
      trial->outputs = std::move(results);
      for (auto& gradient : with_gradients ? run.backward() : Outputs())
        trial->outputs.push_back(std::move(gradient));
      if (takes_a_part(variant.layout)) drop_summed_gradients(*trial, inputs);
    } catch (const NoInPlaceForm&) {
      return std::nullopt;
    } catch (const std::exception& error) {
      note_error(error, variant, trial ? Pass::Backward : Pass::Forward);
    }
    return trial;
  }

  void note_error(const std::exception& error, const Variant& variant, Pass pass) {
    if (variant.is_added || (options().is_users() && suits_only_another_device(error, options(), variant)))
      return errors_.note_lack(variant, pass);
    if (!options().is_users() || !variant.device.empty()) return note(errors_.classify(error, variant, pass));
    WorkedIn worked_in{.anything = pass == Pass::Forward && exchange_.has_trusted_results_of(title_)};
    for (const auto& trial : trials_) {
      if (pass == Pass::Backward && trial.outputs.size() == trial.result_count) continue;
      worked_in = {.named_dtype = worked_in.named_dtype || !trial.variant.is_added, .anything = true};
    }
    Finding finding = classify_users_error(error, options(), variant, pass, worked_in);
    if (finding.kind == Finding::Kind::NotOffered) errors_.note_lack(variant, pass);
    note(std::move(finding));
  }

  void run_family(const Family& family, Inputs& inputs) {
    trials_.clear();
    Outputs other_side;
    const std::vector<Variant> variants = device_.empty()
                                              ? variants_on_cpu(options(), program_, family)
                                              : variants_on_device(options(), program_, family, device_);
    // A race in what a library sets up on first use shows only if threads get there first.
    std::optional<Trial> first_call =
        options().is_first_call ? attempt(variants.back(), inputs, nullptr) : std::nullopt;
    Seconds slowest{};
    for (Variant variant : variants) {
      variant.is_added = is_added(variant.dtype);
      if (variant.is_added && !trials_.empty()) continue;
      if (variant.layout == Layout::InPlace && (trials_.empty() || !can_run_in_place(trials_[0], inputs)))
        continue;
      if (takes_a_part(variant.layout) && !can_run_in_part(trials_[0], inputs)) continue;
      if (variant.layout == Layout::Strided && program_.is_elementwise() &&
          can_run_in_part(trials_[0], inputs))
        variant.layout = Layout::TwoStridedRows;
      const auto timeout = timeout_for(options(), variant, slowest.count());
      const auto start = std::chrono::steady_clock::now();
      if (auto trial = attempt(variant, inputs, trials_.empty() && device_.empty() ? &other_side : nullptr))
        trials_.push_back(std::move(*trial));
      slowest = std::max<Seconds>(slowest, std::chrono::steady_clock::now() - start);
      // Without the widest result there is nothing to compare with.
      if (trials_.empty())
        return variant.is_added ? run_family({family.begin() + 1, family.end()}, inputs) : void();
    }
    use_threads(1);
    if (first_call) trials_.push_back(std::move(*first_call));
    if (options().is_users()) vet_users_results(inputs, other_side);
    has_run_ = has_run_ || (trials_.back().variant.device == device_ && !trials_.back().variant.is_added);
    try {
      compare(inputs, other_side, family);
    } catch (const std::exception& error) {
      note(errors_.classify(error, trials_[0].variant, Pass::Forward));
    }
  }

  void vet_users_results(Inputs& inputs, const Outputs& other_side) {
    const Trial& wide = trials_[0];
    require_numbers(wide, other_side);
    if (options().recorded.empty() && !options().is_seeded)
      require_fixed_results(entry_.name, program_, inputs, wide.variant);
    for (auto& trial : trials_) {
      if (!trial.variant.device.empty()) drop_by_products(trial, wide);
    }
  }

  // The small cases show that the formula of a gradient is right.
  [[nodiscard]] bool needs_finite_difference(const Trial& wide) const {
    return !options().is_large && real_part(wide.variant.dtype) == DType::Float64 &&
           (!options().is_users() || suits_finite_difference(program_, wide));
  }

  void compare(Inputs& inputs, const Outputs& other_side, const Family& family) {
    const Trial& wide = trials_[0];
    const bool has_gradients = wide.outputs.size() > wide.result_count;
    Comparison comparison(trials_, inputs, options(), [&](Inputs& nearby) {
      prepare();
      Run run(program_for(wide.variant), nearby, wide.variant, has_gradients);
      Outputs outputs = run.forward();
      for (auto& gradient : run.backward()) outputs.push_back(std::move(gradient));
      return outputs;
    });
    note(comparison.among_variants(), inputs);
    if (!device_.empty()) return;
    note(comparison.with_other_side(other_side), inputs);
    if (has_gradients && needs_finite_difference(wide)) {
      if (auto finding = check_slope(program_, inputs, wide, [this] { prepare(); })) note({*finding}, inputs);
    }
    note(exchange_.add(title_, options(), family, trials_, comparison), inputs);
  }

  void note(Findings findings, Inputs& inputs) {
    for (auto& finding : findings) {
      if (finding.is_failure() && profiler::is_on()) {
        profile_sides(finding, trials_, program_, inputs, [this] { prepare(); });
        finding.ends_check = true;
      }
      note(std::move(finding));
    }
  }

  // After a failure the other cases still run: it may be a known defect, and the levels are compared anyway.
  void note(std::optional<Finding> finding) {
    if (!finding) return;
    const std::string place = std::string(case_->place.file) + ':' + std::to_string(case_->place.line);
    if (finding->kind == Finding::Kind::Mistake) {
      finding->message.insert(0, place + ": ");
    } else {
      finding->message += "\nthe case" + (options().is_users() ? " at " + place : "") + ": " + title_;
    }
    if (finding->is_failure() && options().is_users() && options().recorded.empty())
      finding->message += "\nif a build that you trust fails it too, look for a mistake in the case";
    if (finding->is_failure() && !place_) place_ = case_->place;
    const bool ends_check = finding->ends_check || (finding->is_failure() && recorder::is_on());
    is_process_spent_ = finding->spends_process;
    findings_.push_back(std::move(*finding));
    if (ends_check) finish();
  }

  // The first of the worst ends the check, and the supervisor hears of the others too.
  [[noreturn]] void finish() {
    const auto weight = [](const Finding& finding) { return std::min(finding.kind, Finding::Kind::Threw); };
    std::stable_sort(findings_.begin(), findings_.end(),
                     [&](const Finding& a, const Finding& b) { return weight(a) > weight(b); });
    if (findings_.size() > kMostFindings) {
      findings_.resize(kMostFindings);
      findings_.back().details.clear();  // so that it matches no known defect, and stands for the rest
    }
    const bool has_finding = !findings_.empty() && findings_[0].kind != Finding::Kind::NotOffered;
    for (std::size_t i = has_finding ? 1 : 0; i < findings_.size(); ++i) {
      const Finding& other = findings_[i];
      also_found(status_of(other), other.message, other.details);
    }
    Details details = has_finding ? findings_[0].details : Details();
    exchange_.add_evidence(details);
    if (is_process_spent_) details[evidence_keys::kSpentProcess];
    if (has_run_) exchange_.save();
    if (place_) fail(findings_[0].message, details, *place_);
    if (has_finding && findings_[0].kind == Finding::Kind::Mistake) give_up(findings_[0].message);
    if (has_finding) warn(findings_[0].message, details);
    if (!findings_.empty() && findings_.back().details.contains(evidence_keys::kDeviceUnusable))
      skip(findings_.back().message, findings_.back().details);
    if (!has_run_ && !why_left_out_.empty()) skip(why_left_out_);
    if (!has_run_)
      skip(errors_.why_nothing_ran() +
           (findings_.empty() ? "" : ": " + findings_[0].details[evidence_keys::kErrorText]));
    pass(errors_.summary(), details);
  }

  const Operator& entry_;
  const std::string& device_;
  Errors errors_;
  Exchange exchange_;

  // The case that is running
  const Case* case_ = nullptr;
  Program program_;
  std::optional<Program> formula_for_cpu_;  // so that a library of the GPU is checked where the CPU has none
  std::string title_;
  std::vector<Trial> trials_;  // of one family
  std::optional<SeveralThreads> team_;

  bool has_run_ = false;
  bool is_process_spent_ = false;
  std::string why_left_out_;
  Findings findings_;
  std::optional<Place> place_;  // of the first case that failed
};

}  // namespace

void check_operator(const Operator& entry, const std::string& device) { OperatorCheck(entry, device).run(); }

}  // namespace vt::ops
