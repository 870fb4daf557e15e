#include "suites/worker/ops/errors.h"

#include <algorithm>
#include <utility>
#include "harness/protocol/evidence_keys.h"

namespace vt::ops {
namespace {

bool mentions_any(const std::string& text, std::initializer_list<const char*> phrases) {
  return std::any_of(phrases.begin(), phrases.end(),
                     [&](const char* phrase) { return text.find(phrase) != std::string::npos; });
}

// Each device leaves out operators, dtypes and options, and no table says which. A kernel that is
// there and does not start is the build's fault.
Expected expected_of_device(const std::string& error) {
  return mentions_any(error, {"CUDA error", "no kernel image", "CUBLAS_STATUS_EXECUTION_FAILED",
                              "CUDNN_STATUS_EXECUTION_FAILED", "Failed to create function state object",
                              "Failed to create metal library"})
             ? Expected::Yes
             : Expected::No;
}

// A build may leave these out, and the `build` suite judges whether it should have.
bool lacks_a_library(const std::string& error) {
  return mentions_any(error, {"MKL", "FBGEMM", "QNNPACK", "LAPACK", "BLAS"}) &&
         mentions_any(error,
                      {"requires compiling", "not compiled with", "not built with", "library not found"});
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

std::optional<Finding> Errors::judge(const std::exception& error, const Variant& variant, Pass pass) {
  const std::string text = error.what();
  const std::string first_line = text.substr(0, text.find('\n'));
  const bool is_on_device = !variant.device.empty();
  if (is_on_device && is_out_of_device_memory(text))
    skip("the device claims to be there but cannot allocate: " + first_line,
         {{evidence_keys::kDeviceUnusable, ""}});
  if (mentions_any(text, {"Your CPU does not support FBGEMM"}))
    return Finding{false, variant.dtype,
                   "a bug in PyTorch's source, not in this build: it transposes with FBGEMM, which needs "
                   "AVX2 (ATen/native/cpu/utils.h)\nin " +
                       variant.name() + ", it threw: " + first_line};
  const Expected expected = is_on_device            ? expected_of_device(text)
                            : lacks_a_library(text) ? Expected::No
                                                    : is_expected_to_work(name_, variant.dtype, pass);
  if (expected != Expected::No) {
    return Finding{
        expected == Expected::Yes, variant.dtype,
        "in " + variant.name() + ", " + libtorch::last_call() + " threw: " + text +
            (expected == Expected::Yes ? ""
                                       : "\nit works in PyTorch " + std::string(kNewestKnownVersion) +
                                             ", but this newer version may have changed it")};
  }
  ++skipped_;
  lacking_.try_emplace(part_name(variant, pass), first_line);
  if (mentions_any(text, {"not implemented for '", "there is no operator"}) && !lists_errors())
    without_kernel_.insert(part_name(variant, pass));
  return std::nullopt;
}

std::string Errors::summary() const {
  if (skipped_ == 0) return "";
  std::string text = std::to_string(skipped_) + " skipped, since this version or device lacks them";
  const char* separator = ": ";
  for (const auto& [part, error] : lacking_) {
    constexpr std::size_t kShown = 70;
    text +=
        lists_errors() ? '\n' + part + ": " + error.substr(0, kShown) : std::exchange(separator, ", ") + part;
  }
  return text;
}

}  // namespace vt::ops
