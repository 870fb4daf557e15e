#pragma once

#include <algorithm>
#include <string>

namespace vt::channel {

// A check's name when the worker runs by itself: blas/gemm-large/float32 is blas.gemm_large/float32.
// In GoogleTest's filter, a hyphen would start the names to leave out.
inline std::string googletest_name(std::string id) {
  std::replace(id.begin(), id.end(), '-', '_');
  const auto slash = id.find('/');
  return slash == std::string::npos ? "custom." + id : id.replace(slash, 1, ".");
}

// Of the file in which a check of cases saves its results, by the worker's id for it.
inline std::string results_file_name(std::string id) {
  std::replace(id.begin(), id.end(), '/', '-');
  return id;
}

}  // namespace vt::channel
