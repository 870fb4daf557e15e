#include "harness/locate/suspects.h"

#include <cmath>
#include "probes/binary/symbol_names.h"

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
  return any_glob_matches({"libc.*", "libc-*", "libstdc++*", "libc++*", "libgcc*", "libpthread*", "ld-*", "linux-vdso*",
                           "libc10*", "lib*omp*", "libsystem_*", "libobjc*", "dyld", "*verify-torch*"},
                          library) && !contains(library, "compute");
}

// The library that was linked into libtorch, or "".
std::string bundled_library_of(const std::string& function) {
  static const std::vector<std::pair<std::string, Strings>> libraries{
      {kOneDnn, {"dnnl", "ideep", "Xbyak", "dnnl_*"}},
      {"FBGEMM", {"fbgemm", "asmjit"}},
      {"MKL", {"mkl_*", "vml*", "vms*", "vmd*"}},
      {"SLEEF", {"Sleef_*"}},
      {"XNNPACK", {"xnn_*"}},
      {"QNNPACK", {"qnnpack", "pytorch_q*"}},
      {"NNPACK", {"nnp_*"}},
      {"KleidiAI", {"kai_*"}}};
  const std::string space = outer_namespace(function);
  for (const auto& [library, names] : libraries) {
    if (any_glob_matches(names, space.empty() ? function : space)) return library;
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

// Its name, and how likely such code is to get numbers wrong.
std::pair<std::string, double> suspect_for(const SampledCode& code, const Trail& trail) {
  constexpr double kUnlikely = 0.2;
  constexpr double kPlumbing = 0.02;
  if (code.library.empty()) return {generator_of_code(trail), 1};
  if (is_runtime_library(code.library)) return {"", 0};
  if (!code.library.starts_with("libtorch")) return {code.library, glob_matches("libm[.-]*", code.library) ? kUnlikely : 1};
  if (const std::string bundled = bundled_library_of(code.function); !bundled.empty()) return {bundled, 1};
  if (code.source.empty()) return {code.library, kUnlikely};
  if (is_of_one_level(code.source)) return {code.source, trail.fails_at_every_level ? kUnlikely : 1};
  if (!contains(code.function, "2at6native") && !contains(code.function, "pocketfft")) return {code.source, kPlumbing};
  return {code.source, trail.passes_at_another_level ? kUnlikely : 1};
}

Weights weights_of(const Trail& trail) {
  constexpr double kShared = 0.02;
  Weights weights;
  for (const auto& code : trail.code) {
    const auto [name, likelihood] = suspect_for(code, trail);
    // Code that both runs share may still treat them differently.
    const bool is_shared = code.in_wrong > 0 && code.in_agreeing + code.in_rival > 0;
    const double share = code.in_wrong + code.in_rival / 2;
    if (!name.empty() && share > 0) weights[name] += likelihood * std::sqrt(share) * (is_shared ? kShared : 1);
  }
  double most = 0;
  for (const auto& [name, weight] : weights) most = std::max(most, weight);
  for (auto& [name, weight] : weights) weight /= most;
  if (trail.passes_without_onednn) {
    weights.erase("oneDNN or FBGEMM");
    weights[kOneDnn] = 2;
  }
  return weights;
}

}  // namespace

std::vector<Strings> likeliest_sources(const std::vector<Trail>& trails) {
  constexpr std::size_t kMostNamed = 3;
  constexpr double kLeastOfTheFirst = 0.01;
  std::vector<Weights> all(trails.size());
  std::transform(trails.begin(), trails.end(), all.begin(), weights_of);
  Weights votes;
  for (const auto& weights : all) {
    for (const auto& [name, weight] : weights) votes[plain_source(name)] += weight;
  }
  std::vector<Strings> sources;
  for (const auto& weights : all) {
    std::multimap<double, std::string, std::greater<>> ranked;
    for (const auto& [name, weight] : weights) ranked.emplace(weight * std::sqrt(votes[plain_source(name)]), name);
    Strings& names = sources.emplace_back();
    for (const auto& [score, name] : ranked) {
      if (names.size() < kMostNamed && score >= kLeastOfTheFirst * ranked.begin()->first) names.push_back(name);
    }
  }
  return sources;
}

std::string plain_source(const std::string& name) { return name.substr(0, start_of_level(name)); }

std::string shown_source(const std::string& name) {
  return plain_source(name) + (is_of_one_level(name) ? " (" + between(name, ".cpp.", ".cpp") + ')' : "");
}

}  // namespace vt
