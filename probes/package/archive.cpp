#include "probes/package/archive.h"

#include <archive.h>
#include <archive_entry.h>

#include <memory>

#include "harness/model/wording.h"
#include "harness/os/interrupt.h"
#include "harness/os/names.h"

namespace vt {
namespace {

constexpr std::size_t kBlockSize = std::size_t{256} * 1024;

std::string member_path(const char* raw) {
  const std::string path = replace_all(raw == nullptr ? "" : raw, "\\", "/");
  Strings parts = split(path, "/");
  std::erase(parts, ".");
  return (path.starts_with('/') ? "/" : "") + join(parts, "/");
}

}  // namespace

ArchiveBudget::ArchiveBudget(const fs::path& outermost)
    : name(outermost.string()),
      allowed_bytes(is_file(outermost) ? std::clamp<std::uint64_t>(fs::file_size(outermost) * kHighestRatio,
                                                                   1000000000, kMostBytes)
                                       : kMostBytes) {}

void ArchiveBudget::spend(std::uint64_t more_bytes, std::uint64_t more_entries) {
  if (more_bytes > kLargestMember)
    throw Unverified(name + " has a member over the limit of " + size_text(kLargestMember));
  bytes += more_bytes;
  entries += more_entries;
  if (bytes > allowed_bytes) {
    throw Unverified(name + " unpacks to more than " + size_text(allowed_bytes) +
                     ", the limit for an archive of its size");
  }
  if (entries > kMostEntries)
    throw Unverified(name + " has more entries than the limit of " + std::to_string(kMostEntries));
}

ArchiveReader::ArchiveReader(const fs::path& file, ArchiveBudget& budget)
    : archive_(archive_read_new()), budget_(budget) {
  // Named one by one: the catch-all may start outside programs. A zip is read by its central
  // directory, as pip reads it.
  archive_read_support_format_zip_seekable(archive_);
  archive_read_support_format_tar(archive_);
  archive_read_support_filter_gzip(archive_);
  archive_read_support_filter_bzip2(archive_);
  archive_read_support_filter_xz(archive_);
  archive_read_support_filter_zstd(archive_);
  if (archive_read_open_filename(archive_, file.c_str(), 65536) != ARCHIVE_OK) {
    const std::unique_ptr<archive, int (*)(archive*)> owner(archive_, archive_read_free);
    throw_damaged();
  }
}

ArchiveReader::~ArchiveReader() { archive_read_free(archive_); }

void ArchiveReader::throw_damaged() const {
  const char* cause = archive_error_string(archive_);
  throw DamagedArchive(cause == nullptr ? "it is truncated or damaged" : trim(cause));
}

std::optional<Member> ArchiveReader::next() {
  throw_if_interrupted();
  const Utf8Names locale;
  archive_entry* entry = nullptr;
  const int status = archive_read_next_header(archive_, &entry);
  if (status == ARCHIVE_EOF) return std::nullopt;
  if (status != ARCHIVE_OK && status != ARCHIVE_WARN) throw_damaged();
  paid_for_ = std::max<la_int64_t>(archive_entry_size(entry), 0);
  budget_.spend(paid_for_, 1);

  Member member;
  member.path = member_path(archive_entry_pathname(entry));
  member.executable = (archive_entry_perm(entry) & 0111U) != 0;
  if (const char* original = archive_entry_hardlink(entry)) {
    member.type = Member::Type::HardLink;
    member.target = member_path(original);
  } else if (const char* target = archive_entry_symlink(entry)) {
    member.type = Member::Type::SymbolicLink;
    member.target = target;
  } else if (archive_entry_filetype(entry) == AE_IFREG) {
    member.type = Member::Type::File;
  } else if (archive_entry_filetype(entry) == AE_IFDIR) {
    member.type = Member::Type::Folder;
  }
  return member;
}

std::string ArchiveReader::read(std::size_t size) {
  std::string bytes(size, '\0');
  std::size_t filled = 0;
  while (filled < size) {
    const auto count = archive_read_data(archive_, bytes.data() + filled, size - filled);
    if (count < 0) throw_damaged();
    if (count == 0) break;
    filled += count;
  }
  // A header may understate its member's size.
  if (filled > paid_for_) budget_.spend(filled - paid_for_, 0);
  paid_for_ -= std::min<std::uint64_t>(paid_for_, filled);
  bytes.resize(filled);
  return bytes;
}

void ArchiveReader::read_rest(const std::function<void(std::string_view)>& take_block) {
  for (std::size_t size = 16384;; size = kBlockSize) {
    throw_if_interrupted();
    const std::string block = read(size);
    take_block(block);
    if (block.size() < size) return;
  }
}

bool may_be_archive(std::string_view head) {
  return head.starts_with("PK\3\4") || head.starts_with("PK\5\6") || head.starts_with("\x1f\x8b") ||
         head.starts_with("BZh") || head.starts_with("\3757zXZ") || head.starts_with("\x28\xb5\x2f\xfd") ||
         (head.size() > 262 && head.substr(257, 5) == "ustar");
}

bool is_archive(const fs::path& file) {
  if (!is_file(file)) return false;
  std::string head(512, '\0');
  head.resize(File(file, File::Access::Read).read(head));
  return may_be_archive(head);
}

bool escapes(const std::string& member_path) {
  return member_path.starts_with('/') || member_path.find(":/") == 1 ||
         is_one_of("..", split(member_path, "/"));
}

}  // namespace vt
