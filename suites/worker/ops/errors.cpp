#include "suites/worker/ops/errors.h"

#include <algorithm>
#include <utility>
#include "harness/protocol/evidence_keys.h"
#include "harness/worker/runner/source_version.h"

namespace vt::ops {
namespace {

bool mentions_any(const std::string& text, std::initializer_list<const char*> phrases) {
  return std::any_of(phrases.begin(), phrases.end(),
                     [&](const char* phrase) { return text.find(phrase) != std::string::npos; });
}

// Each device leaves out operators, dtypes and options, and no table says which.
bool says_device_lacks_it(const std::string& error) {
  return says_it_is_absent(error) ||
         (mentions_any(error, {"not implemented", "not currently implemented", "not support", "n't support",
                               "nsupported", "only support", "not yet supported"}) &&
          !mentions_any(error, {" error: ", "_STATUS_"}));
}

// A build may leave a library out, and the `build` suite says whether it should have. The error is believed
// only if the build really lacks what it names.
bool needs_what_build_lacks(const std::string& error) {
  if (!mentions_any(error,
                    {"requires compiling", "not compiled with", "not built with", "library not found"}))
    return false;
  const auto has_flag = [](const char* flag) { return libtorch::config().find(flag) != std::string::npos; };
  if (mentions_any(error, {"LAPACK", "BLAS"})) return !libtorch::has_lapack();
  if (mentions_any(error, {"MKLDNN"})) return !libtorch::has_onednn();
  if (mentions_any(error, {"MKL"})) return !libtorch::has_mkl();
  if (mentions_any(error, {"FBGEMM"})) return !has_flag("-DUSE_FBGEMM");
  return mentions_any(error, {"QNNPACK"}) && !has_flag("-DUSE_PYTORCH_QNNPACK");
}

// A kernel that has gone is no change of interface: far more often, the build lost it.
bool shows_changed_interface(const std::string& error) {
  if (is_before(kOldestKnownVersion) && says_it_is_absent(error)) return true;
  return (is_version_in_doubt() || is_after(kNewestKnownVersion)) &&
         (error.starts_with("there is no operator ") || error.starts_with("no overload of ") ||
          mentions_any(error, {"is now removed", "has been removed"}));
}

std::string part_name(const Variant& variant, Pass pass) {
  return name_of(variant.dtype) + (pass == Pass::Backward ? " backward" : "") +
         (variant.device.empty() ? "" : " on " + variant.device);
}

}  // namespace

bool is_out_of_device_memory(const std::string& error) {
  return mentions_any(error, {"MPS backend out of memory", "CUDA out of memory", "CUDA error: out of memory",
                              "_STATUS_ALLOC_FAILED", "busy or unavailable"});
}

bool Errors::is_worth_trying(const Variant& variant, Pass pass) const {
  // An error costs as much as hundreds of calls.
  return without_kernel_.empty() || !without_kernel_.contains(part_name(variant, pass));
}

Finding::Kind Errors::kind_of(const std::string& error, const Variant& variant, Pass pass) const {
  using enum Finding::Kind;
  if (mentions_any(error, {"INTERNAL ASSERT FAILED"})) return Threw;
  if (is_known_to_lack(name_, variant.dtype, pass, error) || needs_what_build_lacks(error) ||
      (!variant.device.empty() && says_device_lacks_it(error)))
    return NotOffered;
  return shows_changed_interface(error) ? ChangedInterface : Threw;
}

std::optional<Finding> Errors::classify(const std::exception& error, const Variant& variant, Pass pass) {
  const std::string text = error.what();
  const std::string first_line = text.substr(0, text.find('\n'));
  if (!variant.device.empty() && is_out_of_device_memory(text))
    skip("the device claims to be there but cannot allocate: " + first_line,
         {{evidence_keys::kDeviceUnusable, ""}});
  const Finding::Kind kind = kind_of(first_line, variant, pass);
  const std::string part = part_name(variant, pass);
  Finding finding{kind,
                  "in " + variant.name() + (pass == Pass::Backward ? ", going backward, " : ", ") +
                      libtorch::last_call() + " threw: " + (kind == Finding::Kind::Threw ? text : first_line),
                  {{evidence_keys::kThrew, evidence_keys::kError},
                   {evidence_keys::kErrorText, first_line},
                   {evidence_keys::kDType, name_of(variant.dtype)}}};
  if (kind == Finding::Kind::ChangedInterface) {
    finding.details[evidence_keys::kThrew] = evidence_keys::kChangedInterface;
    finding.message += "\nit works in PyTorch " + std::string(kNewestKnownVersion) +
                       ", but this version may have another interface";
  } else if (kind == Finding::Kind::NotOffered) {
    finding.details[evidence_keys::kThrew] = evidence_keys::kNotOffered;
    ++skipped_;
    lacking_.insert(part);
    if (mentions_any(first_line, {"not implemented for '", "there is no operator"}))
      without_kernel_.insert(part);
  }
  return thrown_.insert(part + first_line).second ? std::optional(finding) : std::nullopt;
}

std::string Errors::summary() const {
  if (skipped_ == 0) return "";
  std::string text = std::to_string(skipped_) + " skipped, since this version or device lacks them";
  const char* separator = ": ";
  for (const auto& part : lacking_) text += std::exchange(separator, ", ") + part;
  return text;
}

}  // namespace vt::ops
