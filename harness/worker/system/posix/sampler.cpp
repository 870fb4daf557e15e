#include "harness/worker/system/sampler.h"

#include <dlfcn.h>
#include <sys/time.h>
#ifndef __APPLE__
#include <link.h>
#endif

#include <atomic>
#include <cerrno>
#include <chrono>
#include <csignal>
#include <vector>

#include "harness/worker/system/posix/program_counter.h"

namespace vt {
namespace {

constexpr std::size_t kMostSamples = 50000;

std::vector<void*> sampled_addresses;
std::atomic<std::size_t> sample_count = 0;
std::atomic<bool> is_sampling = false;

// The timers of CPU time tick too seldom. Each alarm is set anew, so that a slow handler cannot starve the
// work.
void set_alarm() {
  constexpr int kMicroseconds = 30;
  const itimerval once{{0, 0}, {0, kMicroseconds}};
  setitimer(ITIMER_REAL, &once, nullptr);
}

// qemu 7 enters a handler with a misaligned stack.
#ifdef __x86_64__
[[gnu::force_align_arg_pointer]]
#endif
void take_sample(int /*signal*/, siginfo_t* /*info*/, void* context) {
  if (!is_sampling || sample_count == kMostSamples) return;
  const int error = errno;
  sampled_addresses[sample_count++] = program_counter(context);
  set_alarm();
  errno = error;
}

struct Placed {
  void* address;
  std::string library{};
  std::uint64_t offset = 0;
};

// glibc's dladdr would search all of a library's symbols each time.
Placed placed_in_library(void* address) {
  Placed placed{address};
#ifdef __APPLE__
  if (Dl_info place{}; dladdr(address, &place) != 0)
    placed = {address, place.dli_fname,
              static_cast<std::uint64_t>(static_cast<char*>(address) - static_cast<char*>(place.dli_fbase))};
#else
  const auto look = [](dl_phdr_info* image, std::size_t /*size*/, void* raw) {
    Placed& found = *static_cast<Placed*>(raw);
    const std::uint64_t offset = reinterpret_cast<std::uintptr_t>(found.address) - image->dlpi_addr;
    for (int i = 0; i < image->dlpi_phnum; ++i) {
      const auto& segment = image->dlpi_phdr[i];
      if (segment.p_type != PT_LOAD || offset - segment.p_vaddr >= segment.p_memsz) continue;
      found = {found.address, image->dlpi_name, offset};
      return 1;
    }
    return 0;
  };
  dl_iterate_phdr(look, &placed);
#endif
  return placed;
}

}  // namespace

void sample(const std::function<void()>& step, double seconds, SampleCounts& counts) {
  struct Alarms {
    Alarms() {
      struct sigaction action {};
      action.sa_sigaction = take_sample;
      action.sa_flags = SA_SIGINFO | SA_RESTART;
      sigaction(SIGALRM, &action, nullptr);
      is_sampling = true;
      set_alarm();
    }
    Alarms(const Alarms&) = delete;
    Alarms& operator=(const Alarms&) = delete;
    ~Alarms() { is_sampling = false; }
  };
  sampled_addresses.resize(kMostSamples);
  sample_count = 0;
  {
    const auto end = std::chrono::steady_clock::now() + std::chrono::duration<double>(seconds);
    const Alarms alarms;
    do {
      step();
    } while (std::chrono::steady_clock::now() < end);
  }
  for (std::size_t i = 0; i < sample_count; ++i) {
    const Placed placed = placed_in_library(sampled_addresses[i]);
    ++counts[placed.library][placed.offset];
  }
}

}  // namespace vt
