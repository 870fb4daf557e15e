#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <optional>

namespace vt {

// Never 0. It also knows the threads that a library started by itself.
std::uintptr_t current_thread();

struct CoresAcrossFork {
  int of_parent = 0;
  std::optional<int> of_child{};  // nothing if it died
};
// How many cores this thread may use, and how many a forked child may after `action`. Zeros where the system
// does not say.
CoresAcrossFork cores_across_fork(const std::function<void()>& action);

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
