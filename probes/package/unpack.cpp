#include "probes/package/unpack.h"

#include <archive.h>
#include <archive_entry.h>
#include <memory>
#include "harness/model/error.h"
#include "harness/os/machine.h"
#include "probes/package/archive.h"

namespace vt {
namespace {

// On Windows, libarchive would not take narrow text for UTF-8.
void set_name(archive_entry* entry, const fs::path& path, void (*narrow)(archive_entry*, const char*),
              void (*wide)(archive_entry*, const wchar_t*)) {
  if (own_os() == Os::Windows) return wide(entry, path.wstring().c_str());
  narrow(entry, path.string().c_str());
}

// libarchive's secure flags refuse to write through a link, or to a path with "..".
class DiskWriter {
 public:
  explicit DiskWriter(fs::path root) : root_(std::move(root)) {
    archive_write_disk_set_options(disk_.get(),
                                   ARCHIVE_EXTRACT_SECURE_SYMLINKS | ARCHIVE_EXTRACT_SECURE_NODOTDOT);
  }

  void write(const Member& member, ArchiveReader& reader) {
    const std::unique_ptr<archive_entry, void (*)(archive_entry*)> entry(archive_entry_new(),
                                                                         archive_entry_free);
    const bool is_folder = member.type == Member::Type::Folder;
    const bool is_link = member.type == Member::Type::SymbolicLink;
    set_name(entry.get(), root_ / member.path, archive_entry_copy_pathname, archive_entry_copy_pathname_w);
    // The archive's own permissions could make the cache impossible to clear.
    archive_entry_set_mode(entry.get(), (is_folder ? AE_IFDIR
                                         : is_link ? AE_IFLNK
                                                   : AE_IFREG) |
                                            (is_folder || member.executable ? 0777 : 0666));
    if (is_link) archive_entry_copy_symlink(entry.get(), member.target.c_str());
    if (member.type == Member::Type::HardLink)
      set_name(entry.get(), root_ / member.target, archive_entry_copy_hardlink,
               archive_entry_copy_hardlink_w);
    require(archive_write_header(disk_.get(), entry.get()) == ARCHIVE_OK);
    if (member.type == Member::Type::File) {
      reader.read_rest([&](std::string_view block) {
        require(archive_write_data(disk_.get(), block.data(), block.size()) >= 0);
      });
    }
    require(archive_write_finish_entry(disk_.get()) == ARCHIVE_OK);
  }

 private:
  void require(bool succeeded) const {
    if (succeeded) return;
    const int cause = archive_errno(disk_.get());
    const char* words = archive_error_string(disk_.get());
    throw DamagedArchive((words != nullptr ? words : "a member cannot be written") +
                         (cause > 0 ? ": " + std::generic_category().message(cause) : ""));
  }

  fs::path root_;
  std::unique_ptr<archive, int (*)(archive*)> disk_{archive_write_disk_new(), archive_write_free};
};

}  // namespace

void unpack(const fs::path& file, const fs::path& folder) try {
  const fs::path root = fs::canonical(folder);
  ArchiveBudget budget(file);
  ArchiveReader reader(file, budget);
  DiskWriter writer(root);
  Strings links;
  while (const auto member = reader.next()) {
    if (escapes(member->path) || (member->type == Member::Type::HardLink && escapes(member->target)))
      throw DamagedArchive(member->path + " points outside the archive");
    // It would name a drive, or a hidden stream of a file.
    if (own_os() == Os::Windows && contains(member->path + member->target, ":"))
      throw DamagedArchive(member->path + " has a colon, which no name on Windows has");
    if (member->type == Member::Type::Other || member->path.empty()) continue;
    if (member->type == Member::Type::SymbolicLink) {
      // MinGW's library sees no links, so it would follow one out of the cache. A Windows build has none.
      if (own_os() == Os::Windows) continue;
      links.push_back(member->path);
    }
    writer.write(*member, reader);
  }
  // A link out of the folder would have another libtorch verified in this one's name.
  for (const auto& link : links) {
    std::error_code dangling;
    const fs::path real = fs::canonical(root / link, dangling);
    if (!dangling && !(real.string() + '/').starts_with(root.string() + '/'))
      throw DamagedArchive("the link " + link + " points outside the archive");
  }
} catch (const DamagedArchive& error) {
  throw Unverified("cannot unpack " + file.string() + ": " + error.what());
}

std::string pack(const fs::path& folder) {
  std::string packed;
  const std::unique_ptr<archive, int (*)(archive*)> writer(archive_write_new(), archive_write_free);
  archive_write_set_format_ustar(writer.get());
  const auto collect = [](archive*, void* out, const void* data, std::size_t size) -> la_ssize_t {
    static_cast<std::string*>(out)->append(static_cast<const char*>(data), size);
    return static_cast<la_ssize_t>(size);
  };
  archive_write_open(writer.get(), &packed, nullptr, collect, nullptr);
  for (const auto& path : entries_of(folder)) {
    const std::string content = read_file(path);
    const std::unique_ptr<archive_entry, void (*)(archive_entry*)> entry(archive_entry_new(),
                                                                         archive_entry_free);
    archive_entry_set_pathname(entry.get(), path.filename().string().c_str());
    archive_entry_set_mode(entry.get(), AE_IFREG | 0755);
    archive_entry_set_size(entry.get(), static_cast<la_int64_t>(content.size()));
    archive_write_header(writer.get(), entry.get());
    archive_write_data(writer.get(), content.data(), content.size());
  }
  archive_write_close(writer.get());
  return packed;
}

}  // namespace vt
