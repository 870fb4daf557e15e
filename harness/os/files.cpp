#include "harness/os/files.h"

#include <array>
#include <thread>

#include "harness/os/interrupt.h"
#include "harness/os/machine.h"

namespace vt {

std::string read_file(const fs::path& path, std::size_t limit) {
  const File file(path, File::Access::Read);
  std::string bytes;
  std::array<char, 65536> buffer;  // NOLINT(cppcoreguidelines-pro-type-member-init)
  while (const auto count = file.read(buffer)) {
    bytes.append(buffer.data(), count);
    if (bytes.size() > limit)
      throw Unverified(path.string() + " is larger than " + std::to_string(limit >> 20U) + " MiB");
  }
  return bytes;
}

std::string read_if_present(const fs::path& path) {
  try {
    return is_file(path) ? read_file(path) : "";
  } catch (const Unverified&) {
    return "";
  }
}

void write_atomically(const fs::path& path, std::string_view bytes) {
  std::error_code error;
  if (fs::exists(path, error) && !is_file(path)) return File(path, File::Access::WriteInPlace).write(bytes);
  const fs::path target = is_file(path) ? fs::canonical(path) : absolute_path(path);
  fs::create_directories(target.parent_path(), error);
  const fs::path draft = target.string() + ".tmp" + std::to_string(own_process_id());
  try {
    const File file(draft, File::Access::Replace, path);
    if (is_file(target)) fs::permissions(draft, fs::status(target).permissions(), error);
    file.write(bytes);
    file.flush_to_disk();
    fs::rename(draft, target, error);
    if (error) throw Unverified("cannot write " + path.string() + ": " + error.message());
  } catch (const Unverified&) {
    fs::remove(draft, error);
    throw;
  }
}

File lock_for_append(const fs::path& path) {
  fs::create_directories(absolute_path(path).parent_path());
  File file(path, File::Access::Append);
  while (!file.try_lock(File::Sharing::Exclusive)) {
    throw_if_interrupted();
    std::this_thread::sleep_for(std::chrono::milliseconds(10));
  }
  return file;
}

void replace_tail(const File& file, std::uint64_t keep, std::string_view bytes) {
  file.cut_to(keep);
  try {
    file.write(bytes);
    file.flush_to_disk();
  } catch (const Unverified&) {
    file.cut_to(keep);
    throw;
  }
}

bool is_file(const fs::path& path) {
  std::error_code error;
  return fs::is_regular_file(path, error);
}

bool is_folder(const fs::path& path) {
  std::error_code error;
  return fs::is_directory(path, error);
}

bool same_file(const fs::path& left, const fs::path& right) {
  std::error_code error;
  return fs::equivalent(left, right, error);
}

std::vector<fs::path> entries_of(const fs::path& folder) {
  std::vector<fs::path> entries;
  std::error_code error;
  for (fs::directory_iterator entry(folder, error), end; !error && entry != end; entry.increment(error)) {
    entries.push_back(entry->path());
  }
  std::sort(entries.begin(), entries.end());
  return entries;
}

std::vector<fs::path> expand(const fs::path& root, const std::string& pattern) {
  std::vector<fs::path> found{root};
  for (const auto& part : split(pattern, "/")) {
    std::vector<fs::path> next;
    for (const auto& folder : found) {
      if (!contains(part, "*")) {
        if (std::error_code error; fs::exists(folder / part, error)) next.push_back(folder / part);
        continue;
      }
      for (const auto& entry : entries_of(folder)) {
        if (glob_matches(part, entry.filename().string())) next.push_back(entry);
      }
    }
    found = std::move(next);
  }
  return found;
}

bool is_full_path(const std::string& path) { return path.starts_with('/') || fs::path(path).is_absolute(); }

fs::path absolute_path(const fs::path& path) {
  const fs::path full = fs::absolute(path);
  // Only the file system knows where ".." leads after a link.
  const bool climbs = is_one_of("..", split(full.string(), "/"));
  const fs::path normal = climbs ? fs::weakly_canonical(full) : full.lexically_normal();
  return normal.has_filename() ? normal : normal.parent_path();
}

TemporaryFolder::~TemporaryFolder() {
  std::error_code error;
  fs::remove_all(path_, error);
}

void duplicate_file(const fs::path& from, const fs::path& to) try {
  fs::copy_file(from, to);
} catch (const fs::filesystem_error&) {
  require_room_in(to.parent_path());  // libstdc++ calls a full disk an I/O error
  throw;
}

void require_room_in(const fs::path& folder) {
  const TemporaryFolder trial(folder);
  for (int number = 0; number < 64; ++number) {
    const File file(trial.path() / std::to_string(number), File::Access::Replace, "to " + folder.string());
    file.write(std::string(number == 0 ? std::size_t{8} << 20U : 1, 'x'));
  }
}

}  // namespace vt
