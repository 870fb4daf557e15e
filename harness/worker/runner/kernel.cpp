#include "harness/worker/runner/kernel.h"

#include "harness/worker/bridge/libtorch.h"
#include "harness/worker/runner/supervised.h"

namespace vt {
namespace {

struct RegisteredKernel {
  Kernel kernel;
  std::function<Step()> prepare;
  Step step;
};

std::vector<RegisteredKernel>& registered_kernels() {
  static std::vector<RegisteredKernel> kernels;
  return kernels;
}

const Step* current_step = nullptr;

}  // namespace

bool add_kernel(Kernel kernel, std::function<Step()> prepare) {
  registered_kernels().push_back({std::move(kernel), std::move(prepare), {}});
  return true;
}

std::vector<Check> kernel_catalogue() {
  std::vector<Check> entries;
  for (const auto& entry : registered_kernels()) {
    if (entry.kernel.serial) entries.push_back({entry.kernel.id, entry.kernel.needs});
  }
  // Last, so that no idle thread spins beside the others. The native pool cannot be resized.
  for (const auto& entry : registered_kernels()) {
    if (entry.kernel.threaded && libtorch::parallel_backend() == "openmp")
      entries.push_back({entry.kernel.id + "/threads", entry.kernel.needs});
  }
  return entries;
}

channel::PreparedKernel prepare_kernel(const char* id, int threads) try {
  static int threads_in_force = 0;
  if (threads != threads_in_force) libtorch::set_thread_count(threads_in_force = threads);
  for (auto& [kernel, prepare, step] : registered_kernels()) {
    if (id != kernel.id && id != kernel.id + "/threads") continue;
    libtorch::seed(0);
    if (!step) step = prepare();
    libtorch::note_activity(id);
    current_step = &step;
    return {[] { (*current_step)(); }, kernel.flops, kernel.bytes};
  }
  throw std::invalid_argument("no such kernel");
} catch (const BeyondBridge& lack) {
  give_up_on_bridge(lack.message);
}

}  // namespace vt
