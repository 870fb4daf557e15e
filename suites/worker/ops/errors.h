#pragma once

#include <set>
#include "harness/cases/options.h"
#include "suites/worker/ops/limits.h"
#include "suites/worker/ops/run.h"
#include "suites/worker/ops/versions.h"

namespace vt::ops {

// Says of what kind an error from libtorch is, for one operator's check, and counts what is not offered.
class Errors {
 public:
  Errors(std::string name, const cases::Options& options)
      : name_(std::move(name)),
        is_in_sweep_(options.check.empty()),
        device_may_lack_it_(is_in_sweep_ || !options.attention.empty()) {}

  // Not what is known to throw, or what PyTorch does not promise of the device.
  bool is_worth_trying(const Variant& variant, Pass pass);
  // Nothing if the same was thrown before.
  std::optional<Finding> classify(const std::exception& error, const Variant& variant, Pass pass);
  void note_too_old() { ++skipped_; }
  void note_lack(const Variant& variant, Pass pass);

  // "3 skipped, since ...", or "".
  [[nodiscard]] std::string summary() const;
  [[nodiscard]] std::string why_nothing_ran() const;

 private:
  [[nodiscard]] Finding::Kind kind_of(const std::string& error, const Variant& variant, Pass pass) const;

  std::string name_;
  bool is_in_sweep_;
  bool device_may_lack_it_;
  bool has_unpromised_ = false;
  int skipped_ = 0;
  std::set<std::string> lacking_;  // such as "float16 backward"
  std::set<std::string> without_kernel_;
  std::set<std::string> thrown_;
};

}  // namespace vt::ops
