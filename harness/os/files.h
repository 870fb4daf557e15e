#pragma once

#include <filesystem>
#include <utility>

#include "harness/model/text.h"

namespace vt {

namespace fs = std::filesystem;

// Owns a file descriptor.
class Descriptor {
 public:
  Descriptor() = default;
  explicit Descriptor(int number) : number_(number) {}
  Descriptor(Descriptor&& other) noexcept : number_(std::exchange(other.number_, -1)) {}
  Descriptor& operator=(Descriptor&& other) noexcept {
    std::swap(number_, other.number_);
    return *this;
  }
  ~Descriptor();

  [[nodiscard]] int get() const { return number_; }
  explicit operator bool() const { return number_ >= 0; }

 private:
  int number_ = -1;
};

// Throws Unverified with errno's meaning: "cannot <action> <path>: No space left on device".
[[noreturn]] void throw_system_error(const std::string& action, const fs::path& path);

Descriptor open_file(const fs::path& path, int flags, int mode = 0666);
void write_all(const Descriptor& file, std::string_view bytes, const fs::path& path);
std::string read_file(const fs::path& path, std::size_t limit = std::size_t{256} << 20U);
// "" when the file is missing or unreadable.
std::string read_if_present(const fs::path& path);
// Readers see the old content or the new, never a part. Devices and pipes are written in place.
void write_atomically(const fs::path& path, std::string_view bytes);

// Opens the file for appending, creating it, and waits until no other process holds it so.
Descriptor lock_for_append(const fs::path& path);
// Cuts the file to `keep` bytes and adds `bytes`. A write that fails leaves just the kept part.
void replace_tail(const Descriptor& file, std::uint64_t keep, std::string_view bytes, const fs::path& path);

// These answer "no" and "none" where the path cannot be read.
bool is_file(const fs::path& path);
bool is_folder(const fs::path& path);
bool same_file(const fs::path& left, const fs::path& right);
std::vector<fs::path> entries_of(const fs::path& folder);  // sorted
// Paths below `root` that match a relative pattern, whose parts may hold `*`.
std::vector<fs::path> expand(const fs::path& root, const std::string& pattern);
// Absolute and without a trailing slash. Links are kept, since $ORIGIN depends on them.
fs::path absolute_path(const fs::path& path);
// Changes whenever the file does, even where an installer sets its time back.
std::string file_stamp(const fs::path& path);

// A new folder, removed with all that it holds.
class TemporaryFolder {
 public:
  explicit TemporaryFolder(const fs::path& parent);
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

// Opens /dev/null on any closed standard descriptor, so that no file of ours takes its number.
void guard_standard_streams();

}  // namespace vt
