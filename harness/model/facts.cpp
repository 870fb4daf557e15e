#include "harness/model/facts.h"

namespace vt {
namespace {

std::string loaded_blas_vendor(const Runtime& runtime) {
  const std::string file = value_or_empty(runtime.providers, "sgemm_");
  if (contains(file, "Accelerate.framework")) return "Accelerate";
  if (file_name(file).starts_with("libmkl")) return "MKL";
  // A libblas.so.3 is often a thin front for a library loaded beside it. A static BLAS has none.
  const bool is_front = !file_name(file).starts_with("libtorch");
  static const std::vector<std::pair<const char*, const char*>> marks{
      {"flexiblas_get_version", "FlexiBLAS"}, {"openblas_get_config", "OpenBLAS"}, {"MKL_Get_Version", "MKL"},
      {"bli_info_get_version_str", "BLIS"},   {"ATL_buildinfo", "ATLAS"},          {"armplversion", "APL"},
      {"nvpl_blas_get_version", "NVPL"}};
  for (const auto& [symbol, vendor] : marks) {
    if (!file.empty() && value_or_empty(runtime.providers, symbol) == file) return vendor;
  }
  // Netlib's build alone exports the Fortran wrappers that its CBLAS needs.
  if (!file.empty() && value_or_empty(runtime.providers, "sdotsub_") == file) return "reference";
  for (const auto& [symbol, vendor] : marks) {
    if (!file.empty() && is_front && runtime.providers.contains(symbol)) return vendor;
  }
  return "";
}

}  // namespace

std::string blas_vendor(const Build& build) {
  if (!build.blas.empty()) return build.blas;
  if (build.runtime) {
    if (auto vendor = loaded_blas_vendor(*build.runtime); !vendor.empty()) return vendor;
  }
  if (parse_bool(value_or_empty(build.settings, "USE_EIGEN_FOR_BLAS")).value_or(false) &&
      value_or_empty(build.settings, "BLAS_INFO").empty()) {
    return "Eigen";
  }
  static const StringMap names{{"mkl", "MKL"},           {"open", "OpenBLAS"},  {"accelerate", "Accelerate"},
                               {"veclib", "Accelerate"}, {"blis", "BLIS"},      {"flame", "BLIS"},
                               {"flexi", "FlexiBLAS"},   {"atlas", "ATLAS"},    {"apl", "APL"},
                               {"nvpl", "NVPL"},         {"generic", "Generic"}};
  std::string vendor = value_or_empty(names, lower(value_or_empty(build.settings, "BLAS_INFO")));
  if (vendor.empty() && parse_bool(value_or_empty(build.settings, "USE_MKL")).value_or(false)) return "MKL";
  if (vendor.empty() && value_or_empty(build.settings, "USE_BLAS") == "OFF") return "Eigen";
  return vendor;
}

bool has_compiler_flag(const Build& build, const std::string& flag) {
  return is_one_of(flag, split(value_or_empty(build.settings, "CXX_FLAGS"), " "));
}

}  // namespace vt
