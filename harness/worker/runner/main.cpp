// The checks module's entry point: tells the supervisor what was loaded and which checks exist,
// then runs the ones that it is asked for.

#include <unistd.h>

#include <cstdlib>

#include "harness/protocol/event.h"
#include "harness/worker/bridge/libtorch.h"
#include "harness/worker/runner/check.h"
#include "harness/worker/runner/kernel.h"
#include "harness/worker/runner/process_state.h"

namespace vt {
namespace {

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

void send_libraries() {
  std::map<std::string, std::string> providers;
  for (const char* symbol :
       {"sgemm_", "dgetrf_", "sdotsub_", "openblas_get_config", "MKL_Get_Version", "bli_info_get_version_str",
        "flexiblas_get_version", "ATL_buildinfo", "armplversion", "nvpl_blas_get_version"}) {
    if (auto file = library_defining(symbol); !file.empty()) providers[symbol] = file;
  }
  Event("libraries")
      .add("loaded", loaded_libraries())
      .add("openmp_runtimes", openmp_runtimes())
      .add("providers", providers)
      .add("openblas_threading", openblas_threading())
      .send();
}

void introduce(const std::vector<Check>& checks) {
  const std::string float_state = restore_float_state();
  // First, since a worker that was compiled for another version may crash in any other call.
  Event("version").add("config", libtorch::config()).add("header_version", libtorch::header_version()).send();
  for (const auto& check : checks) {
    Event("check")
        .add("id", check.id)
        .add("needs", check.needs)
        .add("relies_on", check.relies_on)
        .add("fix", check.fix)
        .add("state", check.disabled ? "disabled" : "enabled")
        .send();
  }
  send_libraries();
  Event("ready")
      .add("checks", static_cast<double>(checks.size()))
      .add("needs_without_a_test", needs_without_a_test())
      .add("features", features())
      .add("threads", libtorch::thread_count())
      .add("float_state", float_state)
      .send();
}

}  // namespace
}  // namespace vt

extern "C" [[gnu::visibility("default")]] int verify_torch_worker_main(char* activity, char** flags) {
  vt::libtorch::record_calls_in(activity);
  const char* seed_text = std::getenv("VERIFY_TORCH_SEED");
  const auto seed = seed_text != nullptr ? std::strtoull(seed_text, nullptr, 10) : 0;
  vt::start_googletest(flags);
  if (const auto status = vt::run_death_test_if_asked(seed)) return *status;
  vt::introduce(vt::catalogue());
  std::vector<std::string> ids;
  for (std::string line; vt::read_command(line);) ids.push_back(line);
  vt::run_checks(ids, seed);
  vt::send_libraries();  // MKL loads its kernels on first use
  vt::Event("done").send();
  return 0;
}

extern "C" [[gnu::visibility("default")]] vt::channel::PrepareKernel verify_torch_kernels(char* activity) {
  vt::libtorch::record_calls_in(activity);
  vt::introduce(vt::kernel_catalogue());
  return vt::prepare_kernel;
}
