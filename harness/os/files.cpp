#include "harness/os/files.h"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include <array>
#include <cerrno>

#include "harness/os/interrupt.h"

namespace vt {

Descriptor::~Descriptor() {
  if (number_ >= 0) close(number_);
}

void throw_system_error(const std::string& action, const fs::path& path) {
  throw Unverified("cannot " + action + ' ' + path.string() + ": " + std::generic_category().message(errno));
}

Descriptor open_file(const fs::path& path, int flags, int mode) {
  Descriptor file(open(path.c_str(), flags | O_CLOEXEC, mode));
  if (!file) throw_system_error((flags & (O_ACCMODE | O_CREAT)) == O_RDONLY ? "read" : "write", path);
  return file;
}

void write_all(const Descriptor& file, std::string_view bytes, const fs::path& path) {
  while (!bytes.empty()) {
    const auto written = write(file.get(), bytes.data(), bytes.size());
    if (written < 0 && errno != EINTR) throw_system_error("write", path);
    if (written > 0) bytes.remove_prefix(written);
  }
}

std::string read_file(const fs::path& path, std::size_t limit) {
  const Descriptor file = open_file(path, O_RDONLY);
  std::string bytes;
  std::array<char, 65536> buffer;  // NOLINT(cppcoreguidelines-pro-type-member-init)
  while (const auto count = read(file.get(), buffer.data(), buffer.size())) {
    if (count < 0 && errno != EINTR) throw_system_error("read", path);
    if (count > 0) bytes.append(buffer.data(), count);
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
  if (fs::exists(path, error) && !is_file(path)) return write_all(open_file(path, O_WRONLY), bytes, path);
  const fs::path target = is_file(path) ? fs::canonical(path) : absolute_path(path);
  fs::create_directories(target.parent_path(), error);
  const fs::path draft = target.string() + ".tmp" + std::to_string(getpid());
  try {
    const Descriptor file(open(draft.c_str(), O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0666));
    if (!file) throw_system_error("write", path);
    if (is_file(target)) fs::permissions(draft, fs::status(target).permissions(), error);
    write_all(file, bytes, path);
    if (fsync(file.get()) != 0 || rename(draft.c_str(), target.c_str()) != 0)
      throw_system_error("write", path);
  } catch (const Unverified&) {
    fs::remove(draft, error);
    throw;
  }
}

Descriptor lock_for_append(const fs::path& path) {
  fs::create_directories(absolute_path(path).parent_path());
  Descriptor file = open_file(path, O_WRONLY | O_CREAT | O_APPEND);
  while (flock(file.get(), LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK) {
    throw_if_interrupted();
    usleep(10000);
  }
  return file;
}

void replace_tail(const Descriptor& file, std::uint64_t keep, std::string_view bytes, const fs::path& path) {
  if (ftruncate(file.get(), static_cast<off_t>(keep)) != 0) throw_system_error("write", path);
  try {
    write_all(file, bytes, path);
    if (fsync(file.get()) != 0) throw_system_error("write", path);
  } catch (const Unverified&) {
    [[maybe_unused]] const int cut = ftruncate(file.get(), static_cast<off_t>(keep));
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

fs::path absolute_path(const fs::path& path) {
  const fs::path full = fs::absolute(path);
  // Only the file system knows where ".." leads after a link.
  const bool climbs = std::find(full.begin(), full.end(), "..") != full.end();
  const fs::path normal = climbs ? fs::weakly_canonical(full) : full.lexically_normal();
  return normal.has_filename() ? normal : normal.parent_path();
}

std::string file_stamp(const fs::path& path) {
  struct stat info {};
  if (stat(path.c_str(), &info) != 0) return "missing";
#ifdef __APPLE__
  const timespec changed = info.st_ctimespec;
#else
  const timespec changed = info.st_ctim;
#endif
  return join({std::to_string(info.st_ino), std::to_string(info.st_size), std::to_string(changed.tv_sec),
               std::to_string(changed.tv_nsec)},
              ":");
}

TemporaryFolder::TemporaryFolder(const fs::path& parent) {
  std::string name = (parent / "verify-torch-XXXXXX").string();
  if (mkdtemp(name.data()) == nullptr) throw_system_error("create a folder in", parent);
  path_ = name;
}

TemporaryFolder::~TemporaryFolder() {
  std::error_code error;
  fs::remove_all(path_, error);
}

void require_room_in(const fs::path& folder) {
  const TemporaryFolder trial(folder);
  for (int number = 0; number < 64; ++number) {
    const Descriptor file(
        open((trial.path() / std::to_string(number)).c_str(), O_WRONLY | O_CREAT | O_CLOEXEC, 0600));
    if (!file) throw_system_error("write to", folder);
    write_all(file, std::string(number == 0 ? std::size_t{8} << 20U : 1, 'x'), "to " + folder.string());
  }
}

void guard_standard_streams() {
  for (int number = 0; number <= 2; ++number) {
    if (fcntl(number, F_GETFD) < 0) open("/dev/null", O_RDWR);
  }
}

}  // namespace vt
