#include "harness/worker/runner/kernel.h"

#include "harness/worker/bridge/libtorch.h"
#include "harness/worker/runner/supervised.h"

namespace vt {
namespace {

struct RegisteredKernel {
  Kernel kernel;
  std::function<Step()> prepare;
  Step step{};
  std::shared_ptr<double> own_time{};  // of its last step, if it times itself
};

std::vector<RegisteredKernel>& registered_kernels() {
  static std::vector<RegisteredKernel> kernels;
  return kernels;
}

const RegisteredKernel* current_kernel = nullptr;

void run_step() { current_kernel->step(); }

double run_timed_step() {
  run_step();
  return *current_kernel->own_time;
}

}  // namespace

bool add_kernel(Kernel kernel, std::function<Step()> prepare) {
  registered_kernels().push_back({std::move(kernel), std::move(prepare)});
  return true;
}

void add_self_timed_kernel(Kernel kernel, std::function<TimedStep()> prepare) {
  const auto own_time = std::make_shared<double>();
  add_kernel(std::move(kernel), [own_time, prepare = std::move(prepare)]() -> Step {
    return [own_time, step = prepare()] { *own_time = step(); };
  });
  registered_kernels().back().own_time = own_time;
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
  for (auto& entry : registered_kernels()) {
    auto& [kernel, prepare, step, own_time] = entry;
    if (id != kernel.id && id != kernel.id + "/threads") continue;
    libtorch::seed(0);
    if (!step) step = prepare();
    libtorch::note_activity(id);
    current_kernel = &entry;
    return {run_step, kernel.flops, kernel.bytes, own_time ? run_timed_step : nullptr};
  }
  throw std::invalid_argument("no such kernel");
} catch (const BeyondBridge& lack) {
  give_up_on_bridge(lack.message);
}

}  // namespace vt
