#include "suites/worker/ops/users_errors.h"

#include "harness/protocol/evidence_keys.h"
#include "harness/worker/runner/imitated_cpu.h"
#include "harness/worker/runner/source_version.h"
#include "suites/worker/ops/overloads.h"
#include "suites/worker/ops/phrases.h"
#include "suites/worker/ops/users_cases.h"

namespace vt::ops {
namespace {

struct Reading {
  Finding::Kind kind;
  std::string advice{};
};

// Fourier transforms and factorisations have none. PyTorch calls oneDNN's own operators in 16 bits only on
// CPUs that have such kernels.
bool lacks_16_bit_kernel(const std::string& error, DType dtype) {
  if (dtype != DType::Float16 && dtype != DType::BFloat16) return false;
  return error.starts_with("Unsupported dtype") ||
         mentions_any(error, {"Low precision dtypes not supported"}) ||
         (error.starts_with("could not create a primitive descriptor") &&
          libtorch::last_call().starts_with("mkldnn_"));
}

std::string advice_on_names(const std::string& error) {
  const std::string start = "no overload of ";
  if (error.starts_with("there is no operator ")) return "Operators have their names in torch.ops.aten.";
  return error.starts_with(start)
             ? describe_overloads(error.substr(start.size(), error.find(' ', start.size()) - start.size()))
             : "";
}

Reading read_error(const std::string& error, const cases::Options& options, DType dtype, Pass pass,
                   const WorkedIn& worked_in) {
  using enum Finding::Kind;
  const std::string& recorded = options.recorded;
  if (mentions_any(error, {"INTERNAL ASSERT FAILED"})) return {Threw};
  // Without oneDNN, PyTorch chooses other operators.
  if (comes_of_real_cpu(error) || (mentions_any(error, {"MKLDNN"}) && !libtorch::has_onednn()))
    return {NotOffered};
  if (lacks_16_bit_kernel(error, dtype)) return {NotOffered};
  if (error.starts_with("there is no operator ") && mentions_any(error, {"::"}))
    return {Mistake, "Name the library that has it with --extension." + load_users_libraries()};
  if (!says_it_is_absent(error)) {
    if (worked_in.anything) return {Threw};
    return {Mistake, pass == Pass::Backward ? "If it has no gradient, add the option no-grad."
                                            : "It worked in no dtype, so these arguments may not suit it."};
  }
  if (recorded.empty()) return {worked_in.named_dtype ? NotOffered : Mistake, advice_on_names(error)};
  if (!is_version_in_doubt() && !is_before(recorded) && !is_after(recorded))
    return {Threw, "It worked in another build of PyTorch " + recorded + '.'};
  return {ChangedInterface,
          "It was recorded with PyTorch " + recorded +
              ", and is not checked here. This version may run "
              "the program with other operators, or not at all: record it again with this one."};
}

}  // namespace

bool suits_only_another_device(const std::exception& error, const cases::Options& options,
                               const Variant& variant) {
  const std::string text = error.what();
  const std::string first_line = text.substr(0, text.find('\n'));
  if ((variant.device.empty() ? "cpu" : variant.device) == options.recorded_on ||
      mentions_any(first_line, {"INTERNAL ASSERT FAILED", " error: ", "_STATUS_"}))
    return false;
  return mentions_any(first_line, {"Could not run '", "not implemented for '", "Expected ", "expected ",
                                   "mixed dtype", "contiguous"});
}

Finding classify_users_error(const std::exception& error, const cases::Options& options,
                             const Variant& variant, Pass pass, const WorkedIn& worked_in) {
  const std::string text = error.what();
  const std::string first_line = text.substr(0, text.find('\n'));
  const auto [kind, advice] = read_error(first_line, options, variant.dtype, pass, worked_in);
  const bool was_called = dynamic_cast<const NoSuchOperator*>(&error) == nullptr;
  return {
      kind,
      "in " + variant.name() + (pass == Pass::Backward ? ", going backward, " : ", ") +
          (was_called ? libtorch::last_call() + " threw: " : "") + first_line +
          (advice.empty() ? "" : '\n' + advice),
      {{evidence_keys::kThrew, kind == Finding::Kind::NotOffered         ? evidence_keys::kNotOffered
                               : kind == Finding::Kind::ChangedInterface ? evidence_keys::kChangedInterface
                                                                         : evidence_keys::kError},
       {evidence_keys::kErrorText, first_line},
       {evidence_keys::kDType, name_of(variant.dtype)}}};
}

}  // namespace vt::ops
