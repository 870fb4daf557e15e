#include "harness/worker/runner/features.h"

#include <unistd.h>
#include <unordered_set>
#include "harness/worker/bridge/libtorch.h"
#include "harness/worker/runner/process_state.h"

namespace vt {

std::vector<std::string> features() {
  std::vector<std::string> names;
  const auto note = [&](const std::string& name, bool present) {
    if (present) names.push_back(name);
  };
  const auto exported = [](const char* symbol) { return !library_defining(symbol).empty(); };
  note("lapack", libtorch::has_lapack());
  note("mkl", libtorch::has_mkl());
  note("sysfs", access("/sys/devices/system/cpu/possible", R_OK) == 0);  // cpuinfo needs it
  note("onednn", libtorch::has_onednn());
  note("openmp", libtorch::has_openmp() && libtorch::parallel_backend() == "openmp");
  note("distributed", exported("_ZTVN4c10d8TCPStoreE"));
  note("gloo", exported("_ZTVN4c10d16ProcessGroupGlooE"));
  note("mpi", exported("_ZTVN4c10d15ProcessGroupMPIE"));
  note("quantized", has_operator("quantized::linear_prepack"));
  for (const auto& engine : libtorch::quantised_engines()) names.push_back("engine-" + engine);
  for (const std::string device : {"mps", "cuda"}) {
    const bool built = libtorch::device_is_built(device);
    note(device + "-built", built);
    note(device, built && libtorch::device_is_present(device));
  }
  return names;
}

int operator_count() {
  std::unordered_set<std::string> names;
  for (std::string name : operator_names()) {
    const bool is_foreign = name.find("::") != std::string::npos && !name.starts_with("quantized::");
    if (is_foreign || name.find("backward") != std::string::npos) continue;
    name.erase(std::min(name.find('.'), name.size()));
    names.insert(name.substr(0, name.find_last_not_of('_') + 1));
  }
  return static_cast<int>(names.size());
}

}  // namespace vt
