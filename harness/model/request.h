#pragma once

#include "harness/model/text.h"

namespace vt {

inline const Strings kSmokeSuites{"build", "tensor", "vec", "blas", "openmp", "mps", "cuda"};
inline const Strings kSuites{"build", "tensor", "vec",   "blas",  "openmp", "mps",
                             "cuda",  "custom", "audit", "ctest", "bench"};
inline const Strings kRequirable{"avx2", "avx512", "neon", "sve", "mps", "cuda"};

// What the user asked for: the command line, less the choice of reports.
struct Request {
  std::string torch;
  std::string python;
  Strings suites = kSmokeSuites;
  bool all_that_apply = false;  // a suite that does not apply is left out, and is no error
  Strings filters;
  bool list = false;
  Strings expect;
  Strings expect_from;
  Strings require;
  Strings waivers;
  bool strict = false;
  double timeout = 0;  // 0: each kind of step has its own
  std::uint64_t seed = 0;
  int jobs = 0;  // 0: the usable cores
  std::string cpu;
  std::string sysroot;
  std::string launcher;
  std::string worker;
  std::string save_worker;
  std::string cache_dir;
  std::string tests;
  Strings checks;  // the user's own source files
  std::string baseline;
  std::string save_baseline;
  double threshold = 5;  // percent
  std::string history;
  Strings idle_options;  // a sentence for each that has no effect

  [[nodiscard]] bool wants(const std::string& suite) const { return is_one_of(suite, suites); }
  [[nodiscard]] bool runs_the_build() const {
    return suites != Strings{"audit"} || !require.empty() || !save_worker.empty();
  }
  // A filter also takes everything below it: blas/dot takes blas/dot/float32.
  [[nodiscard]] bool selects(const std::string& id) const;
  // Whether some id that starts with this one could be selected.
  [[nodiscard]] bool may_select_below(const std::string& id) const;
};

std::string suite_of(const std::string& id);
bool id_matches(const std::string& pattern, const std::string& id);
std::string rerun_command(const Request& request, const std::string& torch_path, const std::string& id);

}  // namespace vt
