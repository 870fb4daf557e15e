#pragma once

#include <atomic>
#include <functional>
#include <memory>

#include "harness/os/files.h"

namespace vt {

// A cache entry. It is not removed while this object lives.
struct Lease {
  fs::path path;
  File lock;
};

// Folders that several runs share. A run may be killed at any point: an entry is either whole or
// absent. Where the cache cannot be written, new entries go to a temporary folder.
class Cache {
 public:
  static constexpr std::uint64_t kDefaultLimit = std::uint64_t{10} * 1000 * 1000 * 1000;

  // With no folder given, the user's cache folder.
  explicit Cache(const std::string& folder);
  Cache(const Cache&) = delete;
  Cache& operator=(const Cache&) = delete;
  ~Cache();

  // The entry, made by `fill` in an empty folder if it is absent or `is_sound` rejects it.
  Lease obtain(const std::string& name, const std::function<void(const fs::path&)>& fill,
               const std::function<bool(const fs::path&)>& is_sound = {});
  // The most recently used entry whose name starts with `prefix` and that `fits`.
  std::optional<Lease> find(const std::string& prefix, const std::function<bool(const fs::path&)>& fits);
  // An entry to work in, which no other run uses meanwhile. It may hold an earlier run's files.
  Lease workspace(const std::string& name);
  // An empty folder for this run alone.
  const fs::path& scratch();

  // Removes the least recently used entries that are not in use until `limit` bytes remain, and
  // returns the bytes freed.
  std::uint64_t shrink_to(std::uint64_t limit);
  [[nodiscard]] const fs::path& folder() const { return preferred_; }

 private:
  const fs::path& writable();

  fs::path preferred_;
  fs::path writable_;
  std::unique_ptr<TemporaryFolder> fallback_;
  std::unique_ptr<TemporaryFolder> scratch_;
  File scratch_lock_;
  std::atomic<bool> grew_ = false;
};

}  // namespace vt
