#include <windows.h>

#include "harness/worker/system/page_readers.h"

namespace vt {
namespace {

PageReaders page_readers;
void* page_handler = nullptr;

LONG WINAPI on_page_fault(EXCEPTION_POINTERS* exception) {
  const EXCEPTION_RECORD& record = *exception->ExceptionRecord;
  if (record.ExceptionCode != EXCEPTION_ACCESS_VIOLATION) return EXCEPTION_CONTINUE_SEARCH;
  // NOLINTNEXTLINE(performance-no-int-to-ptr)
  char* page = page_readers.note_read(reinterpret_cast<void*>(record.ExceptionInformation[1]));
  if (page == nullptr) return EXCEPTION_CONTINUE_SEARCH;
  DWORD before = 0;
  VirtualProtect(page, WatchedPages::kPageSize, PAGE_READONLY, &before);
  return EXCEPTION_CONTINUE_EXECUTION;
}

}  // namespace

std::uintptr_t current_thread() { return GetCurrentThreadId(); }

CoresAcrossFork cores_across_fork(const std::function<void()>& /*action*/) { return {}; }

WatchedPages::WatchedPages() {
  page_readers.watch(VirtualAlloc(nullptr, PageReaders::kSize, MEM_RESERVE | MEM_COMMIT, PAGE_NOACCESS));
  page_handler = AddVectoredExceptionHandler(1, on_page_fault);
}

WatchedPages::~WatchedPages() {
  RemoveVectoredExceptionHandler(page_handler);
  if (data() != nullptr) VirtualFree(data(), 0, MEM_RELEASE);
}

void* WatchedPages::data() { return page_readers.start; }
std::size_t WatchedPages::reader_count() { return page_readers.count(); }

}  // namespace vt
