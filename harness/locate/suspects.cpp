#include "harness/locate/suspects.h"

#include <cmath>

namespace vt {
namespace {

using Weights = std::map<std::string, double>;

// PyTorch compiles a copy of X.cpp for each level, named as X.cpp.AVX2.cpp.
std::size_t start_of_level(const std::string& name) {
  return glob_matches("*.cpp.*.cpp", name) ? name.find(".cpp.") + 4 : std::string::npos;
}

bool is_of_one_level(const std::string& source) { return start_of_level(source) != std::string::npos; }

// They allocate, copy bytes and wait, or are ours.
bool is_runtime_library(const std::string& library) {
  return any_glob_matches(
      {"libc.*", "libc-*", "libstdc++*", "libc++*", "libgcc*", "libpthread*", "ld-*", "linux-vdso*",
       "libc10*", "libomp*", "libgomp*", "libiomp*", "libsystem_*", "libobjc*", "dyld", "*verify-torch*"},
      library);
}

// The library that was linked into libtorch, or "".
std::string bundled_library_of(const std::string& function) {
  static const std::vector<std::pair<std::string, Strings>> libraries{
      {kOneDnn, {"*dnnl*", "*5ideep*", "*5Xbyak*"}},
      {"FBGEMM", {"*6fbgemm*", "*6asmjit*"}},
      {"MKL", {"mkl_*", "vml*", "vms*", "vmd*"}},
      {"SLEEF", {"Sleef_*"}},
      {"XNNPACK", {"xnn_*"}},
      {"QNNPACK", {"*7qnnpack*", "pytorch_q*"}},
      {"NNPACK", {"nnp_*"}},
      {"KleidiAI", {"kai_*"}}};
  if (contains(function, "2at6native")) return "";
  for (const auto& [library, names] : libraries) {
    if (any_glob_matches(names, function)) return library;
  }
  return "";
}

std::string generator_of_code(const Trail& trail) {
  const auto runs = [&](const std::string& library) {
    return std::any_of(trail.code.begin(), trail.code.end(),
                       [&](const SampledCode& code) { return bundled_library_of(code.function) == library; });
  };
  return runs("FBGEMM") ? "FBGEMM" : runs(kOneDnn) ? kOneDnn : "oneDNN or FBGEMM";
}

// Nearly every call runs some of these, so a fault in them would hardly fail just a few checks.
bool is_everywhere(const std::string& source) {
  return any_glob_matches(
      {"TensorShape.*", "DispatchStub.*", "TensorIterator*", "TensorFactories.*", "TensorConversions.*",
       "TensorProperties.*", "TypeProperties.*", "Resize.*", "Copy.*", "Fill.*", "Scalar.*", "BinaryOps.*",
       "CopyKernel.*", "FillKernel.*", "UfuncCPU*_add.*"},
      source);
}

bool is_blas_library(const std::string& name) {
  return any_glob_matches({"MKL", "lib*blas*", "lib*lapack*", "libmkl*", "libblis*"}, name);
}

// Its name, and how likely such code is to get numbers wrong.
std::pair<std::string, double> suspect_for(const SampledCode& code, const Trail& trail) {
  constexpr double kUnlikely = 0.3;
  constexpr double kEverywhere = 0.1;
  constexpr double kPlumbing = 0.02;
  constexpr double kNamedAfterOperator = 2;
  if (code.library.empty()) return {generator_of_code(trail), 1};
  if (is_runtime_library(code.library)) return {"", 0};
  if (!code.library.starts_with("libtorch"))
    return {code.library, any_glob_matches({"libm.*", "libm-*"}, code.library) ? kUnlikely : 1};
  if (const std::string bundled = bundled_library_of(code.function); !bundled.empty()) return {bundled, 1};
  if (code.source.empty()) return {code.library, kUnlikely};
  const bool is_kernel = is_of_one_level(code.source);
  if (!is_kernel && !any_glob_matches({"*2at6native*", "*2at4meta*", "*pocketfft*"}, code.function))
    return {code.source, kPlumbing};
  const double by_level =
      (is_kernel ? trail.fails_at_every_level : trail.passes_at_another_level) ? kUnlikely : 1;
  const bool is_named = trail.operator_name.size() > 2 && contains(code.function, trail.operator_name);
  return {code.source, by_level * (is_named                     ? kNamedAfterOperator
                                   : is_everywhere(code.source) ? kEverywhere
                                                                : 1)};
}

// A few instructions that work out sizes go wrong as easily as a long loop, so time counts only by its cube
// root.
Weights weights_of(const Trail& trail) {
  constexpr double kShared = 0.05;
  Weights weights;
  for (const auto& code : trail.code) {
    const auto [name, likelihood] = suspect_for(code, trail);
    // Code that both runs share may still treat them differently.
    const bool is_shared = code.in_wrong > 0 && code.in_agreeing + code.in_rival > 0;
    const double share = code.in_wrong + code.in_rival / 2;
    if (!name.empty() && share > 0)
      weights[name] += std::pow(likelihood, 3) * share * (is_shared ? kShared : 1);
  }
  double most = 0;
  for (const auto& [name, weight] : weights) most = std::max(most, weight);
  for (auto& [name, weight] : weights) weight = std::cbrt(weight / most);
  if (trail.passes_without_onednn) {
    weights.erase("oneDNN or FBGEMM");
    weights[kOneDnn] = 2;
  }
  return weights;
}

}  // namespace

std::vector<Strings> likeliest_sources(const std::vector<Trail>& trails) {
  constexpr std::size_t kMostNamed = 3;
  constexpr double kLeastOfTheFirst = 0.02;
  std::vector<Weights> all(trails.size());
  std::transform(trails.begin(), trails.end(), all.begin(), weights_of);
  Weights votes;
  for (const auto& weights : all) {
    for (const auto& [name, weight] : weights) votes[plain_source(name)] += weight;
  }
  std::vector<Strings> sources;
  for (std::size_t i = 0; i < all.size(); ++i) {
    std::multimap<double, std::string, std::greater<>> ranked;
    for (const auto& [name, weight] : all[i])
      ranked.emplace(weight * std::sqrt(votes[plain_source(name)]), name);
    const auto is_under_test = [&](const std::string& name) {
      return trails[i].is_of_blas && is_blas_library(name);
    };
    Strings& names = sources.emplace_back();
    for (const auto& [score, name] : ranked) {
      if (score >= kLeastOfTheFirst * ranked.begin()->first || is_under_test(name)) names.push_back(name);
    }
    std::stable_partition(names.begin(), names.end(), is_under_test);
    names.resize(std::min(names.size(), kMostNamed));
  }
  return sources;
}

std::string plain_source(const std::string& name) { return name.substr(0, start_of_level(name)); }

std::string shown_source(const std::string& name) {
  return plain_source(name) + (is_of_one_level(name) ? " (" + between(name, ".cpp.", ".cpp") + ')' : "");
}

}  // namespace vt
