#pragma once

// What a check compares with other workers: those of other levels, and of the reference build.

#include "suites/worker/ops/comparison.h"
#include "suites/worker/ops/saved_results.h"

namespace vt::ops {

class Exchange {
 public:
  // Only the CPU's results are exchanged.
  Exchange(std::string check_id, bool is_on_cpu);

  // Takes the trials of one case and family, and compares them with the trusted results, if there are any.
  Findings add(const std::string& title, const cases::Options& options, const Family& family,
               const std::vector<Trial>& trials, Comparison& comparison);
  [[nodiscard]] bool has_trusted_results_of(const std::string& title) const;

  void add_evidence(Details& details) const;
  void save() const { save_results(check_id_, saved_); }

 private:
  void keep(const std::string& key, const Trial& trial);
  void add_checksum(const std::string& key, const cases::Options& options, const Trial& wide,
                    const Comparison& comparison);
  void measure_drift(const std::string& key, const Trial& trial);

  std::string check_id_;
  const SavedResults trusted_;
  const bool is_saving_ = is_saving_results();
  SavedResults saved_;
  Reals checksums_;
  std::optional<double> drift_;
};

}  // namespace vt::ops
