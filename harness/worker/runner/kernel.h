#pragma once

// The registry of benchmark kernels.

#include "harness/protocol/channel.h"
#include "harness/worker/runner/check.h"

namespace vt {

struct Kernel {
  std::string id;
  std::string needs{};
  double flops = 0;      // of one step
  double bytes = 0;      // that one step reads and writes
  bool threaded = true;  // timed on all threads
  bool serial = true;    // timed and counted on one
};

using Step = std::function<void()>;

// `prepare` makes the inputs and returns the step to time. It is called once per process.
bool add_kernel(Kernel kernel, std::function<Step()> prepare);

// Its step gives its own time, in seconds.
using TimedStep = std::function<double()>;
void add_self_timed_kernel(Kernel kernel, std::function<TimedStep()> prepare);

// On all threads, a kernel has /threads after its id.
std::vector<Check> kernel_catalogue();
channel::PreparedKernel prepare_kernel(const char* id, int threads);

}  // namespace vt

#define VT_NAMED_KERNEL(name, ...)                                               \
  static vt::Step name();                                                        \
  static const bool VT_JOIN(name, _added) = vt::add_kernel({__VA_ARGS__}, name); \
  static vt::Step name()
#define VT_KERNEL(...) VT_NAMED_KERNEL(VT_JOIN(vt_kernel_, __COUNTER__), __VA_ARGS__)
