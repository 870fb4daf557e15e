#pragma once

// What each system's WatchedPages has in common.

#include <array>
#include <atomic>
#include <set>

#include "harness/worker/system/threads.h"

namespace vt {

struct PageReaders {
  static constexpr std::size_t kSize = WatchedPages::kPages * WatchedPages::kPageSize;

  void watch(void* memory) {
    start = static_cast<char*>(memory);
    for (auto& reader : readers) reader = 0;
  }

  // Returns the start of the page, or null if the address is not watched.
  char* note_read(const void* address) {
    const std::size_t page =
        static_cast<std::size_t>(static_cast<const char*>(address) - start) / WatchedPages::kPageSize;
    if (page >= readers.size()) return nullptr;
    readers[page] = current_thread();
    return start + page * WatchedPages::kPageSize;
  }

  [[nodiscard]] std::size_t count() const {
    std::set<std::uintptr_t> distinct(readers.begin(), readers.end());
    distinct.erase(0);
    return distinct.size();
  }

  char* start = nullptr;
  std::array<std::atomic<std::uintptr_t>, WatchedPages::kPages> readers;
};

}  // namespace vt
