#pragma once

// The checks build/extension/* of one run.

#include "harness/toolchain/worker_build.h"
#include "suites/extension/fit.h"

namespace vt {

class ExtensionChecks {
 public:
  // Reads the extensions that were named, and those installed for --python.
  ExtensionChecks(const Request& request, Cache& cache);

  [[nodiscard]] bool empty() const { return extensions_.empty(); }
  void assess(const Package& libtorch, const Build& build);
  [[nodiscard]] bool has_something_to_load() const;
  void load(const Subject& subject, const WorkerFiles& worker);
  // Of those that were named and fit, in the order to load them. They last as long as this object.
  Strings libraries(Cache& cache);
  [[nodiscard]] Observations observations() const;

 private:
  struct Checked {
    Extension extension;
    Fit fit{};
    std::optional<Observation> load{};
    Lease unpacked{};
  };
  [[nodiscard]] bool is_selected(const std::string& id) const;
  [[nodiscard]] bool wants_load(const Checked& checked) const;
  [[nodiscard]] bool may_load(const Checked& checked) const;
  [[nodiscard]] Observation load_result(const Checked& checked) const;

  const Request& request_;
  std::vector<Checked> extensions_;
};

// Whether the filters choose nothing else, so that libtorch's own checks need not be able to run.
bool selects_only_extensions(const Selection& selection);

}  // namespace vt
