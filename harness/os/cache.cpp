#include "harness/os/cache.h"

#include <set>
#include <thread>

#include "harness/os/interrupt.h"
#include "harness/os/log.h"
#include "harness/os/machine.h"

namespace vt {
namespace {

// Everything lies below this, so that --cache-dir may name a folder with other things in it. Under Wine,
// verify-torch.exe cannot tell a link from its target, so it must never remove what the Linux program made.
const char* entries_folder() {
  return own_os() == Os::Windows ? "verify-torch-entries-windows" : "verify-torch-entries";
}

fs::path user_cache_folder() {
  if (const auto own = environment_variable("VERIFY_TORCH_CACHE"); !own.empty()) return own;
  return user_cache_root().empty() ? fs::path() : user_cache_root() / "verify-torch";
}

fs::path lock_path(const fs::path& entry) { return entry.string() + ".lock"; }

void wait_a_moment(bool& announced, const fs::path& entry) {
  if (!std::exchange(announced, true)) log_info("waiting for another run that is making " + entry.string());
  throw_if_interrupted();
  // The pause varies, so that waiting runs do not keep colliding.
  std::this_thread::sleep_for(std::chrono::milliseconds(20 + own_process_id() % 17));
}

void touch(const fs::path& entry) {
  std::error_code error;
  fs::last_write_time(entry, fs::file_time_type::clock::now(), error);
}

std::uint64_t size_below(const fs::path& folder) {
  std::uint64_t total = 0;
  std::error_code error;
  for (fs::recursive_directory_iterator entry(folder, error), end; !error && entry != end;
       entry.increment(error)) {
    std::error_code gone;
    if (fs::is_regular_file(entry->symlink_status(gone))) {
      const auto size = entry->file_size(gone);
      total += gone ? 0 : size;
    }
  }
  return total;
}

// Renamed first, so that a kill half-way leaves nothing that looks whole.
void discard(const fs::path& entry) {
  const fs::path partial = fs::path(entry).replace_extension(".partial");
  std::error_code error;
  if (entry != partial) {
    fs::remove_all(partial, error);
    fs::rename(entry, partial, error);
  }
  fs::remove_all(partial, error);
}

std::uint64_t configured_limit() {
  const auto megabytes = std::strtoull(environment_variable("VERIFY_TORCH_CACHE_MB").c_str(), nullptr, 10);
  return megabytes > 0 ? megabytes * 1000 * 1000 : Cache::kDefaultLimit;
}

}  // namespace

Cache::Cache(const std::string& folder)
    : preferred_(folder.empty() ? user_cache_folder() : fs::path(folder)) {
  if (!preferred_.empty()) preferred_ = absolute_path(preferred_) / entries_folder();
}

Cache::~Cache() {
  scratch_lock_ = File();
  scratch_.reset();
  if (grew_) shrink_to(configured_limit());
}

const fs::path& Cache::writable() {
  if (!writable_.empty()) return writable_;
  std::error_code error;
  if (!preferred_.empty()) fs::create_directories(preferred_, error);
  if (!preferred_.empty() && is_writable(preferred_)) return writable_ = preferred_;
  log_warning((preferred_.empty() ? (own_os() == Os::Windows ? "LOCALAPPDATA is not set" : "HOME is not set")
                                  : "cannot write to " + preferred_.parent_path().string()) +
              ", so nothing from this run is cached; --cache-dir names another folder");
  fallback_ = std::make_unique<TemporaryFolder>(temporary_root());
  return writable_ = fallback_->path();
}

Lease Cache::obtain(const std::string& name, const std::function<void(const fs::path&)>& fill,
                    const std::function<bool(const fs::path&)>& is_sound) {
  const auto usable = [&](const fs::path& entry) {
    return is_folder(entry) && (!is_sound || is_sound(entry));
  };
  if (writable() != preferred_ && !preferred_.empty() && usable(preferred_ / name))
    return {preferred_ / name, {}};

  Lease lease{writable() / name, File(lock_path(writable() / name), File::Access::Lock)};
  for (bool announced = false;; wait_a_moment(announced, lease.path)) {
    if (lease.lock.try_lock(File::Sharing::Shared) && usable(lease.path)) {
      log_debug("cache: reusing " + lease.path.string());
      break;
    }
    lease.lock.unlock();
    if (!lease.lock.try_lock(File::Sharing::Exclusive)) continue;
    if (!usable(lease.path)) {
      const fs::path partial = lease.path.string() + ".partial";
      log_debug("cache: making " + lease.path.string() +
                (is_folder(lease.path) ? " again, as it is out of date" : ""));
      discard(lease.path);
      grew_ = true;
      fs::create_directory(partial);
      try {
        fill(partial);
      } catch (...) {
        discard(partial);
        throw;
      }
      fs::rename(partial, lease.path);
    }
    if (lease.lock.try_lock(File::Sharing::Shared) && is_folder(lease.path)) break;
  }
  touch(lease.path);
  return lease;
}

std::optional<Lease> Cache::find(const std::string& prefix,
                                 const std::function<bool(const fs::path&)>& fits) {
  std::multimap<fs::file_time_type, fs::path, std::greater<>> by_last_use;
  for (const auto& folder : std::set<fs::path>{writable(), preferred_}) {
    for (const auto& entry : expand(folder, prefix + '*')) {
      if (std::error_code error; !entry.has_extension())
        by_last_use.emplace(fs::last_write_time(entry, error), entry);
    }
  }
  for (const auto& [used, entry] : by_last_use) {
    Lease lease{entry, File::try_open(lock_path(entry), File::Access::Lock)};
    for (bool announced = false; lease.lock && !lease.lock.try_lock(File::Sharing::Shared);)
      wait_a_moment(announced, entry);
    if (!fits(entry)) continue;
    log_debug("cache: reusing " + entry.string());
    touch(entry);
    return lease;
  }
  log_debug("cache: nothing fits " + prefix + '*');
  return std::nullopt;
}

Lease Cache::workspace(const std::string& name) {
  Lease lease{writable() / name, File(lock_path(writable() / name), File::Access::Lock)};
  for (bool announced = false; !lease.lock.try_lock(File::Sharing::Exclusive);)
    wait_a_moment(announced, lease.path);
  fs::create_directories(lease.path);
  touch(lease.path);
  grew_ = true;
  return lease;
}

const fs::path& Cache::scratch() {
  if (!scratch_) {
    scratch_ = std::make_unique<TemporaryFolder>(writable());
    scratch_lock_ = File::keep_folder(scratch_->path());
  }
  return scratch_->path();
}

std::uint64_t Cache::shrink_to(std::uint64_t limit) {
  std::vector<std::tuple<fs::file_time_type, fs::path, std::uint64_t>> entries;
  std::uint64_t total = 0;
  for (const auto& path : preferred_.empty() ? std::vector<fs::path>() : entries_of(preferred_)) {
    if (!is_folder(path)) continue;
    std::error_code error;
    total += std::get<2>(entries.emplace_back(fs::last_write_time(path, error), path, size_below(path)));
  }
  std::sort(entries.begin(), entries.end());
  std::uint64_t freed = 0;
  for (const auto& [used, path, size] : entries) {
    const bool is_scratch = path.filename().string().starts_with("verify-torch-");
    // A scratch folder is locked only a moment after it is made.
    if (is_scratch && fs::file_time_type::clock::now() - used < std::chrono::seconds(2)) continue;
    const bool left_over = is_scratch || path.extension() == ".partial";
    if (!left_over && limit > 0 && total - freed <= limit) continue;
    const fs::path lock_file = is_scratch ? path : lock_path(fs::path(path).replace_extension());
    const File lock = File::try_open(lock_file, File::Access::Read);
    if (lock && !lock.try_lock(File::Sharing::Exclusive)) continue;
    log_debug("cache: removing " + path.string());
    discard(path);
    if (!is_folder(path)) freed += size;
  }
  return freed;
}

}  // namespace vt
