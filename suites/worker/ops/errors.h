#pragma once

#include <set>
#include "suites/worker/ops/limits.h"
#include "suites/worker/ops/run.h"
#include "suites/worker/ops/versions.h"

namespace vt::ops {

// Says of what kind an error from libtorch is, for one operator's check, and counts what is not offered.
class Errors {
 public:
  explicit Errors(std::string name) : name_(std::move(name)) {}

  [[nodiscard]] bool is_worth_trying(const Variant& variant, Pass pass) const;
  // Nothing if the same was thrown before. Ends the check if a device has no memory.
  std::optional<Finding> classify(const std::exception& error, const Variant& variant, Pass pass);
  void note_too_old() { ++skipped_; }

  // "3 skipped, since ...", or "".
  [[nodiscard]] std::string summary() const;

 private:
  [[nodiscard]] Finding::Kind kind_of(const std::string& error, const Variant& variant, Pass pass) const;

  std::string name_;
  int skipped_ = 0;
  std::set<std::string> lacking_;  // such as "float16 backward"
  std::set<std::string> without_kernel_;
  std::set<std::string> thrown_;
};

// The checks need a few kilobytes, so the device is broken, or taken by another process.
bool is_out_of_device_memory(const std::string& error);

}  // namespace vt::ops
