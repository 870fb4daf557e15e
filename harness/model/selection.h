#pragma once

#include "harness/model/suite.h"

namespace vt {

// What --require takes.
inline const Strings kRequirable{"avx2", "avx512", "neon", "sve", "mps", "cuda"};

// Which checks the user wants.
struct Selection {
  std::set<Suite> suites = smoke_suites();
  bool all_that_apply = false;  // a suite that does not apply is left out, and is no error
  Strings filters;
  Strings required;  // levels and devices whose lack is a failure, and no skip
  bool list_only = false;
  bool has_case_files = false;
  std::set<Suite> named{};  // one by one, and not as part of `smoke` or `all`

  [[nodiscard]] bool wants(const OrOther<Suite>& suite) const { return suites.contains(suite.value()); }
  [[nodiscard]] bool selects(const std::string& id) const;
  [[nodiscard]] bool has_filter_for(const std::string& id) const;
  // Whether some id that starts with this one could be selected.
  [[nodiscard]] bool may_select_below(const std::string& id) const;
  [[nodiscard]] bool insists_on(const std::string& name) const { return is_one_of(name, required); }
  [[nodiscard]] Strings suite_names() const;
};

// A pattern also takes everything below it: blas/dot takes blas/dot/float32.
bool id_matches(const std::string& pattern, const std::string& id);
bool may_match_below(const std::string& pattern, const std::string& id);

}  // namespace vt
