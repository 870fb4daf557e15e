#include "harness/worker/timer/counters.h"

#ifdef __linux__
#include <linux/perf_event.h>
#include <sys/syscall.h>
#include <unistd.h>
#endif

#include <algorithm>
#include <array>
#include <cerrno>
#include <stdexcept>
#include <system_error>

namespace vt {
namespace {

enum class Callgrind : std::uint64_t { Dump = 0x43540000, Zero = 0x43540001, Instrument = 0x43540004 };

// Valgrind knows a request by four rotations that change nothing. Its header has a macro for this,
// but it may be installed only after this file was compiled.
void ask(Callgrind request) {
  [[maybe_unused]] const std::array<std::uint64_t, 6> words{static_cast<std::uint64_t>(request)};
#ifdef __x86_64__
  asm volatile("rol $3, %%rdi; rol $13, %%rdi; rol $61, %%rdi; rol $51, %%rdi; xchg %%rbx, %%rbx"
               :
               : "a"(words.data())
               : "rdx", "cc", "memory");
#elif defined(__aarch64__) && defined(__linux__)
  asm volatile(
      "mov x4, %0; ror x12, x12, 3; ror x12, x12, 13; ror x12, x12, 51; ror x12, x12, 61; orr x10, x10, x10"
      :
      : "r"(words.data())
      : "x3", "x4", "memory");
#endif
}

#ifdef __linux__
struct Reading {
  std::uint64_t instructions;
  std::uint64_t time_wanted;
  std::uint64_t time_counted;
};

Reading read_counter() {
  static const long counter = [] {
    perf_event_attr event{};
    event.size = sizeof event;
    event.type = PERF_TYPE_HARDWARE;
    event.config = PERF_COUNT_HW_INSTRUCTIONS;
    event.read_format = PERF_FORMAT_TOTAL_TIME_ENABLED | PERF_FORMAT_TOTAL_TIME_RUNNING;
    event.exclude_kernel = event.exclude_hv = 1;
    const long opened = syscall(SYS_perf_event_open, &event, 0, -1, -1, PERF_FLAG_FD_CLOEXEC);
    if (opened < 0) throw std::system_error(errno, std::generic_category(), "perf_event_open");
    return opened;
  }();
  Reading reading{};
  if (read(static_cast<int>(counter), &reading, sizeof reading) != sizeof reading)
    throw std::runtime_error("the counter cannot be read");
  return reading;
}
#endif

}  // namespace

std::uint64_t count_in_hardware([[maybe_unused]] Call call) {
  std::uint64_t fewest = UINT64_MAX;
#ifdef __linux__
  // An interrupt or a page fault adds a few to the count.
  constexpr int kTries = 5;
  for (int attempt = 0; attempt < kTries; ++attempt) {
    const Reading before = read_counter();
    call();
    const Reading after = read_counter();
    // Not so if another program had the counter for a while, or the call ran on another kind of core.
    const bool is_whole = after.time_wanted - before.time_wanted == after.time_counted - before.time_counted;
    if (is_whole) fewest = std::min(fewest, after.instructions - before.instructions);
  }
#endif
  if (fewest == 0 || fewest == UINT64_MAX) throw std::runtime_error("the counter does not count");
  return fewest;
}

void count_in_callgrind(Call call) {
  ask(Callgrind::Instrument);
  ask(Callgrind::Zero);
  call();
  ask(Callgrind::Dump);
}

}  // namespace vt
