#pragma once

#include <set>
#include "suites/worker/ops/limits.h"
#include "suites/worker/ops/run.h"
#include "suites/worker/ops/versions.h"

namespace vt::ops {

// Decides what an error from libtorch means for one operator's check, and counts those that are skips.
class Errors {
 public:
  explicit Errors(std::string name) : name_(std::move(name)) {}

  [[nodiscard]] bool is_worth_trying(const Variant& variant, Pass pass) const;
  // A failure, or nothing if this version or device need not have what threw. Ends the check if a
  // device has no memory.
  std::optional<Finding> judge(const std::exception& error, const Variant& variant, Pass pass);
  void note_too_old() { ++skipped_; }

  // "3 runs were skipped: ...", or "".
  [[nodiscard]] std::string summary() const;

 private:
  std::string name_;
  int skipped_ = 0;
  std::map<std::string, std::string> lacking_;  // such as "float16 backward", and the first error
  std::set<std::string> without_kernel_;
};

// The checks need a few kilobytes, so the device is broken, or taken by another process.
bool is_out_of_device_memory(const std::string& error);

}  // namespace vt::ops
