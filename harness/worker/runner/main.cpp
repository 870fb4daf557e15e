// The checks module's entry point: tells the supervisor what was loaded and which checks exist,
// then runs the ones that it is asked for. With no supervisor, it is an ordinary GoogleTest program.

#include <gtest/gtest.h>

#include <cstdio>
#include <cstdlib>
#include <sstream>

#include "harness/protocol/event.h"
#include "harness/worker/bridge/libtorch.h"
#include "harness/worker/runner/features.h"
#include "harness/worker/runner/kernel.h"
#include "harness/worker/runner/plain_tests.h"
#include "harness/worker/runner/process_state.h"
#include "harness/worker/runner/source_version.h"
#include "harness/worker/runner/standalone.h"
#include "harness/worker/runner/supervised.h"
#include "harness/worker/system/exported.h"
#include "harness/worker/system/libraries.h"

namespace vt {
namespace {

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

// `list` may ask libtorch.
void introduce(std::vector<Check> (*list)()) {
  const std::string float_state = restore_float_state();
  test_bridge();
  // First, since a worker that was compiled for another version may crash in any other call.
  Event("version").add("config", libtorch::config()).add("header_version", libtorch::version()).send();
  const std::vector<Check> checks = list();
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
      .add("operators", operator_count())
      .add("float_state", float_state)
      .add("source_version", source_version())
      .send();
}

// GoogleTest keeps these arguments, to start the worker again for a thread-safe death test.
void start_googletest(char** arguments) {
  std::vector<std::string> words;
  const char* command = std::getenv(channel::kCommandVariable);
  std::istringstream stream(command != nullptr ? command : "");
  for (std::string word; std::getline(stream, word, channel::kCommandSeparator);) words.push_back(word);
  const bool has_own_command = !words.empty();
  for (; *arguments != nullptr; ++arguments) {
    if (!has_own_command || std::string_view(*arguments).starts_with("--")) words.emplace_back(*arguments);
  }
  std::vector<char*> pointers(words.size() + 1);
  std::transform(words.begin(), words.end(), pointers.begin(), [](std::string& word) { return word.data(); });
  int count = static_cast<int>(words.size());
  testing::InitGoogleTest(&count, pointers.data());
}

int run(char** arguments) {
  const char* seed = std::getenv(channel::kSeedVariable);
  RunSettings settings{.seed = seed != nullptr ? std::strtoull(seed, nullptr, 10) : 0,
                       .runs_own_checks = std::getenv(channel::kOwnChecksVariable) != nullptr};
  start_googletest(arguments);
  const bool is_standalone = std::getenv(channel::kSupervisedVariable) == nullptr;
  if (is_standalone || channel::is_death_test_child(arguments)) {
    const std::string failure = libtorch::failure_of_self_test();
    if (failure.empty()) return is_standalone ? run_standalone(settings) : run_death_test(settings);
    std::fprintf(stderr, "the prebuilt bridge does not fit this libtorch: %s\n", failure.c_str());
    return 2;
  }
  introduce(catalogue);
  std::vector<std::string> ids;
  for (std::string line; read_command(line);) ids.push_back(line);
  run_checks(ids, settings);
  send_libraries();  // MKL loads its kernels on first use
  Event("done").send();
  return 0;
}

}  // namespace
}  // namespace vt

VT_EXPORTED int verify_torch_worker_main(char* activity, char** arguments) {
  vt::libtorch::record_calls_in(activity);
  return vt::run(arguments);
}

VT_EXPORTED vt::channel::PrepareKernel verify_torch_kernels(char* activity) {
  vt::libtorch::record_calls_in(activity);
  vt::Event("blas_kernels").add("name", vt::blas_kernels()).send();
  vt::introduce(vt::kernel_catalogue);
  return vt::prepare_kernel;
}
