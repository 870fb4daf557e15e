#include <pthread.h>
#include <sys/mman.h>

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
