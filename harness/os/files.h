#pragma once

#include "harness/model/text.h"
#include "harness/os/file.h"

namespace vt {

std::string read_file(const fs::path& path, std::size_t limit = std::size_t{256} << 20U);
// "" when the file is missing or unreadable.
std::string read_if_present(const fs::path& path);
// Readers see the old content or the new, never a part. Devices and pipes are written in place.
void write_atomically(const fs::path& path, std::string_view bytes);

// Opens the file for appending, creating it, and waits until no other process holds it so.
File lock_for_append(const fs::path& path);
// Cuts the file to `keep` bytes and adds `bytes`. A write that fails leaves just the kept part.
void replace_tail(const File& file, std::uint64_t keep, std::string_view bytes);

// These answer "no" and "none" where the path cannot be read.
bool is_file(const fs::path& path);
bool is_folder(const fs::path& path);
bool same_file(const fs::path& left, const fs::path& right);
std::vector<fs::path> entries_of(const fs::path& folder);  // sorted
// Paths below `root` that match a relative pattern, whose parts may hold `*`.
std::vector<fs::path> expand(const fs::path& root, const std::string& pattern);
bool is_full_path(const std::string& path);
// Absolute and without a trailing slash. Links are kept, since $ORIGIN depends on them.
fs::path absolute_path(const fs::path& path);

// A new folder, removed with all that it holds.
class TemporaryFolder {
 public:
  explicit TemporaryFolder(const fs::path& parent) : path_(create_unique_folder(parent)) {}
  TemporaryFolder(const TemporaryFolder&) = delete;
  TemporaryFolder& operator=(const TemporaryFolder&) = delete;
  ~TemporaryFolder();
  [[nodiscard]] const fs::path& path() const { return path_; }

 private:
  fs::path path_;
};

// Throws Unverified if a few megabytes in a few files do not fit in the folder. Tools that meet a
// full disk or quota seldom say so.
void require_room_in(const fs::path& folder);
void duplicate_file(const fs::path& from, const fs::path& to);

}  // namespace vt
