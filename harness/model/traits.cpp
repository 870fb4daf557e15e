#include "harness/model/traits.h"

namespace vt {
namespace {

const std::string kBlasThreading = "BLAS threading";

// "" where it cannot be told, as of an MKL that is linked statically.
std::string blas_threading(const Runtime& runtime) {
  static const StringMap mkl_layers{{"libmkl_gnu_thread.*", "openmp"},
                                    {"libmkl_intel_thread.*", "openmp"},
                                    {"libmkl_tbb_thread.*", "tbb"},
                                    {"libmkl_sequential.*", "serial"}};
  for (const auto& file : runtime.loaded) {
    for (const auto& [pattern, threading] : mkl_layers) {
      if (glob_matches(pattern, file_name(file))) return threading;
    }
  }
  return runtime.openblas_threading;
}

// Those with a path are left out, since they change with the folder of each build.
std::string flags_only_in(const std::string& flags, const std::string& other) {
  const Strings others = split(other, " ");
  Strings own = split(flags, " ");
  std::erase_if(own, [&](const std::string& flag) { return is_one_of(flag, others) || contains(flag, "/"); });
  return join(own, " ");
}

}  // namespace

StringMap describe_for_speed(const Build& build) {
  Strings flags = split(value_or_empty(build.settings, "CXX_FLAGS"), " ");
  std::erase_if(flags, [](const std::string& flag) {
    return !any_glob_matches({"-O*", "-m*", "-f*", "-DUSE_*", "-DNDEBUG"}, flag) || contains(flag, "/");
  });
  const Runtime& runtime = build.runtime.value();
  Strings openmp;
  for (const auto& file : runtime.openmp_runtimes) openmp.push_back(file_name(file));
  StringMap traits{{"version", build.version},
                   {"BLAS", blas_vendor(build)},
                   {"BLAS file", file_name(value_or_empty(runtime.providers, "sgemm_"))},
                   {kBlasThreading, blas_threading(runtime)},
                   {"OpenMP", join(openmp, " ")},
                   {"oneDNN", runtime.features.contains("onednn") ? "on" : "off"},
                   {"dispatch level", runtime.dispatch.name()},
                   {"build type", value_or_empty(build.settings, "BUILD_TYPE")},
                   {"compiler", between(runtime.config, "  - ", "\n")},
                   {"flags", join(flags, " ")}};
  if (!runtime.blas_kernels.empty()) traits["BLAS kernels"] = runtime.blas_kernels;
  return traits;
}

std::vector<Difference> differences(const StringMap& before, const StringMap& after) {
  std::vector<Difference> found;
  const auto or_none = [](const std::string& value) { return value.empty() ? "none" : value; };
  for (const auto& [trait, now] : after) {
    if (!before.contains(trait)) continue;
    const std::string& then = before.at(trait);
    if (trait == kBlasThreading && (then.empty() || now.empty())) continue;
    const bool are_flags = lower(trait).ends_with("flags");
    const Difference difference{trait, or_none(are_flags ? flags_only_in(then, now) : then),
                                or_none(are_flags ? flags_only_in(now, then) : now)};
    if (difference.before != difference.after) found.push_back(difference);
  }
  return found;
}

}  // namespace vt
