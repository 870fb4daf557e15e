#include <pthread.h>
#include <sys/mman.h>

#include <sched.h>
#include <sys/wait.h>
#include <unistd.h>
#include <algorithm>
#include <csignal>

#include "harness/worker/system/page_readers.h"

namespace vt {
namespace {

#ifdef __APPLE__
constexpr int kPageFault = SIGBUS;
#else
constexpr int kPageFault = SIGSEGV;
#endif

PageReaders page_readers;
struct sigaction previous_handler {};

void on_page_fault(int /*signal*/, siginfo_t* info, void* /*context*/) {
  if (char* page = page_readers.note_read(info->si_addr)) {
    mprotect(page, WatchedPages::kPageSize, PROT_READ);
  } else {
    sigaction(kPageFault, &previous_handler, nullptr);  // a real crash: let it happen again
  }
}

}  // namespace

// A number on Linux, and a pointer on macOS.
std::uintptr_t current_thread() {
  return (std::uintptr_t)pthread_self();
}  // NOLINT(google-readability-casting)

CoresAcrossFork cores_across_fork([[maybe_unused]] const std::function<void()>& action) {
#ifdef __linux__
  // It must fit an exit status.
  const auto count = [] {
    cpu_set_t cores;
    return sched_getaffinity(0, sizeof cores, &cores) == 0 ? std::min(CPU_COUNT(&cores), 255) : 0;
  };
  const int of_parent = count();
  const pid_t child = fork();
  if (child == 0) {
    [&]() noexcept { action(); }();
    _exit(count());
  }
  if (int status = 0; child > 0 && waitpid(child, &status, 0) == child)
    return {of_parent, WIFEXITED(status) ? std::optional(WEXITSTATUS(status)) : std::nullopt};
#endif
  return {};
}

WatchedPages::WatchedPages() {
  void* memory = mmap(nullptr, PageReaders::kSize, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  page_readers.watch(memory == MAP_FAILED ? nullptr : memory);
  struct sigaction action {};
  action.sa_sigaction = on_page_fault;
  action.sa_flags = SA_SIGINFO;
  sigaction(kPageFault, &action, &previous_handler);
}

WatchedPages::~WatchedPages() {
  sigaction(kPageFault, &previous_handler, nullptr);
  if (data() != nullptr) munmap(data(), PageReaders::kSize);
}

void* WatchedPages::data() { return page_readers.start; }
std::size_t WatchedPages::reader_count() { return page_readers.count(); }

}  // namespace vt
