#include "suites/bench/baseline.h"

#include <climits>

#include "harness/model/encoding.h"
#include "harness/report/saved_json.h"

namespace vt {
namespace {

const std::string kFormat = "verify-torch baseline";

Strings only_in(const std::string& flags, const std::string& other) {
  const Strings others = split(other, " ");
  Strings own = split(flags, " ");
  std::erase_if(own, [&](const std::string& flag) { return is_one_of(flag, others); });
  return own;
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
  return {{"version", build.version},
          {"BLAS", blas_vendor(build)},
          {"BLAS file", file_name(value_or_empty(runtime.providers, "sgemm_"))},
          {"BLAS threading", runtime.openblas_threading},
          {"OpenMP", join(openmp, " ")},
          {"oneDNN", runtime.features.contains("onednn") ? "on" : "off"},
          {"dispatch level", runtime.dispatch.name()},
          {"build type", value_or_empty(build.settings, "BUILD_TYPE")},
          {"compiler", between(runtime.config, "  - ", "\n")},
          {"flags", join(flags, " ")}};
}

Strings differences(const StringMap& baseline, const StringMap& candidate) {
  Strings lines;
  for (auto [key, here] : candidate) {
    std::string there = value_or_empty(baseline, key);
    if (key == "flags")
      there = join(only_in(there, std::exchange(here, join(only_in(here, there), " "))), " ");
    if (here != there)
      lines.push_back(key + ": " + (there.empty() ? "none" : there) + " in the baseline, " +
                      (here.empty() ? "none" : here) + " here");
  }
  return lines;
}

Baseline read_baseline(const fs::path& file) {
  Baseline baseline;
  read_saved(decoded_text(read_file(file), file), file, 1, "baseline", [&](const Field& root) {
    if (root["format"].text() != kFormat)
      root["format"].refuse("is not \"" + kFormat + "\", which --save-baseline writes");
    baseline.cpu = root["host"]["cpu"].required().text();
    baseline.arch = OrOther<Arch>::named(root["host"]["arch"].required().text());
    baseline.threads = static_cast<int>(root["threads"].required().whole(INT_MAX));
    for (const auto& trait : root["build"].required().members()) baseline.build[trait.key()] = trait.text();
    for (const auto& kernel : root["seconds"].members()) {
      Samples& samples = baseline.times[kernel.key()];
      for (const auto& time : kernel.items()) samples.push_back(time.positive());
      if (samples.size() < 2) kernel.refuse("needs two or more times");
    }
    for (const char* name : {"calibration/arithmetic", "calibration/memory", "calibration/threads"}) {
      if (!baseline.times.contains(name)) root["seconds"].refuse(std::string("lacks ") + name);
    }
  });
  return baseline;
}

void write_baseline(const fs::path& file, const Baseline& baseline, const std::string& saved_at) {
  const Json json{{"format", kFormat},
                  {"schema", 1},
                  {"saved", saved_at},
                  {"host", {{"cpu", printable(baseline.cpu)}, {"arch", baseline.arch.name()}}},
                  {"threads", baseline.threads},
                  {"build", baseline.build},
                  {"seconds", baseline.times}};
  write_atomically(file, json.dump(1, ' ', false, Json::error_handler_t::replace) + '\n');
}

}  // namespace vt
