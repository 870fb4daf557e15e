#pragma once

#include <cstddef>
#include <cstdint>

namespace vt {

// Never 0. It also knows the threads that a library started by itself.
std::uintptr_t current_thread();

// Memory that notes which thread first reads each of its pages. There is one at a time.
class WatchedPages {
 public:
  static constexpr std::size_t kPageSize = 65536;  // a multiple of every system's
  static constexpr std::size_t kPages = 24;

  WatchedPages();
  ~WatchedPages();
  WatchedPages(const WatchedPages&) = delete;
  WatchedPages& operator=(const WatchedPages&) = delete;

  // Null if the memory could not be had.
  static void* data();
  static std::size_t reader_count();
};

}  // namespace vt
