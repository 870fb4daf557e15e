#include "suites/worker/ops/errors.h"

#include <utility>
#include "harness/protocol/evidence_keys.h"
#include "harness/worker/recorder/recorder.h"
#include "harness/worker/runner/imitated_cpu.h"
#include "harness/worker/runner/source_version.h"
#include "suites/worker/device/device_errors.h"
#include "suites/worker/ops/phrases.h"

namespace vt::ops {
namespace {

// A build may leave a library out, and the `build` suite says whether it should have. The error is believed
// only if the build really lacks what it names.
bool needs_what_build_lacks(const std::string& error) {
  if (!mentions_any(error,
                    {"requires compiling", "not compiled with", "not built with", "library not found"}))
    return false;
  const auto has_flag = [](const char* flag) { return libtorch::config().find(flag) != std::string::npos; };
  if (mentions_any(error, {"MAGMA"})) return !has_flag("- Magma ");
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

// From that version on, the table of promises has each operator that published builds have no CUDA kernel
// for.
bool shows_lost_cuda_kernel(const std::string& name, const std::string& error) {
  const std::string start = "Could not run 'aten::" + name;
  return (error.starts_with(start + '\'') || error.starts_with(start + '.')) &&
         mentions_any(error, {"'CUDA' backend"}) && !is_before(kOldestVersionOfPromises);
}

std::string part_name(const Variant& variant, Pass pass) {
  return name_of(variant.dtype) + (pass == Pass::Backward ? " backward" : "") +
         (variant.device.empty() ? "" : " on " + variant.device);
}

void add_state_of_device(Finding& finding, const std::string& device, const std::string& error) {
  const DeviceState state = examine_device(device, error);
  finding.ends_check = state != DeviceState::Usable;
  finding.spends_process = state == DeviceState::NeedsNewProcess;
  if (state != DeviceState::Unavailable) return;
  // Hosted Mac runners report an MPS device that cannot give 256 bytes, or gives them only once.
  if (device == "mps") {
    finding.kind = Finding::Kind::NotOffered;
    finding.message = "the device claims to be there but cannot allocate: " + error;
    finding.details[evidence_keys::kDeviceUnusable];
  } else {
    finding.details[evidence_keys::kDeviceBusy];
  }
}

}  // namespace

void Errors::note_lack(const Variant& variant, Pass pass) {
  ++skipped_;
  lacking_.insert(part_name(variant, pass));
}

bool Errors::is_worth_trying(const Variant& variant, Pass pass) {
  if (!variant.device.empty() && is_in_sweep_ && !is_promised(name_, variant, pass)) {
    note_lack(variant, pass);
    has_unpromised_ = true;
    return false;
  }
  // An error costs as much as hundreds of calls.
  return without_kernel_.empty() || !without_kernel_.contains(part_name(variant, pass));
}

Finding::Kind Errors::kind_of(const std::string& error, const Variant& variant, Pass pass) const {
  using enum Finding::Kind;
  if (mentions_any(error, {"INTERNAL ASSERT FAILED"})) return Threw;
  if (needs_what_build_lacks(error)) return NotOffered;
  if (!variant.device.empty())
    return device_may_lack_it_ && says_device_lacks_it(error) && !shows_lost_cuda_kernel(name_, error)
               ? NotOffered
               : Threw;
  if (is_known_to_lack(name_, variant.dtype, pass, error) || comes_of_real_cpu(error)) return NotOffered;
  return shows_changed_interface(error) ? ChangedInterface : Threw;
}

std::optional<Finding> Errors::classify(const std::exception& error, const Variant& variant, Pass pass) {
  const std::string text = variant.device.empty() ? error.what() : from_its_cause(error.what());
  const std::string first_line = text.substr(0, text.find('\n'));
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
    lacking_.insert(part + (comes_of_real_cpu(first_line) ? " at a level that only variables make" : ""));
    if (mentions_any(first_line, {"not implemented for '", "there is no operator"}))
      without_kernel_.insert(part);
  }
  if (kind == Finding::Kind::Threw && !variant.device.empty() && !recorder::is_on())
    add_state_of_device(finding, variant.device, first_line);
  return thrown_.insert(part + first_line).second || finding.ends_check ? std::optional(finding)
                                                                        : std::nullopt;
}

std::string Errors::why_nothing_ran() const {
  return has_unpromised_ ? "PyTorch's own tests do not compare it with the CPU on this device"
                         : "this version, build or device does not offer it";
}

std::string Errors::summary() const {
  if (skipped_ == 0) return "";
  std::string text = std::to_string(skipped_) + " skipped, since this version or device lacks them";
  const char* separator = ": ";
  for (const auto& part : lacking_) text += std::exchange(separator, ", ") + part;
  return text;
}

}  // namespace vt::ops
