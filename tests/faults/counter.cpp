// Preloaded, it stands in for Linux's hardware counter, which most test machines lack. FAKE_COUNT is what
// each call counts. Without it the counter is refused, and with FAKE_SHARING another program has it half the
// time.

#include <dlfcn.h>
#include <linux/perf_event.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <cstdarg>
#include <cstdint>
#include <cstdlib>

namespace {

long open_counter(const perf_event_attr& event) {
  const char* count = std::getenv("FAKE_COUNT");
  if (count == nullptr || event.type != PERF_TYPE_HARDWARE || event.config != PERF_COUNT_HW_INSTRUCTIONS ||
      event.exclude_kernel == 0) {
    errno = ENOENT;
    return -1;
  }
  const int readings = memfd_create("readings", 0);
  const std::uint64_t share = std::getenv("FAKE_SHARING") != nullptr ? 1 : 2;
  for (std::uint64_t i = 0; i < 1000; ++i) {
    const std::array<std::uint64_t, 3> reading{i * std::strtoull(count, nullptr, 10), 2 * i, share * i};
    if (write(readings, reading.data(), sizeof reading) < 0) return -1;
  }
  lseek(readings, 0, SEEK_SET);
  return readings;
}

}  // namespace

extern "C" long syscall(long number, ...) noexcept {
  std::va_list list;
  va_start(list, number);
  std::array<void*, 6> words{};
  for (void*& word : words) word = va_arg(list, void*);
  va_end(list);
  if (number == SYS_perf_event_open) return open_counter(*static_cast<perf_event_attr*>(words[0]));
  const auto real = reinterpret_cast<long (*)(long, ...)>(dlsym(RTLD_NEXT, "syscall"));
  return real(number, words[0], words[1], words[2], words[3], words[4], words[5]);
}
