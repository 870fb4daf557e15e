#include "probes/package/archive.h"

#include <archive.h>
#include <archive_entry.h>

#include <memory>

#include "harness/model/wording.h"
#include "harness/os/interrupt.h"
#include "harness/os/machine.h"
#include "harness/os/names.h"

namespace vt {
namespace {

constexpr std::size_t kBlockSize = std::size_t{256} * 1024;

// MinGW's C library has no UTF-8 locale, so on Windows libarchive keeps a name whole only as wide text.
std::optional<std::string> name_in(archive_entry* entry, const char* (*narrow)(archive_entry*),
                                   const wchar_t* (*wide)(archive_entry*)) {
  if (const wchar_t* name = own_os() == Os::Windows ? wide(entry) : nullptr)
    return fs::path(std::wstring(name)).string();
  const char* name = narrow(entry);
  return name == nullptr ? std::nullopt : std::optional<std::string>(name);
}

void read_names_as_utf8(archive* reader) {
  if (own_os() == Os::Windows) archive_read_set_options(reader, "hdrcharset=UTF-8");
}

std::string member_path(const std::string& raw) {
  const std::string path = replace_all(raw, "\\", "/");
  Strings parts = split(path, "/");
  std::erase(parts, ".");
  return (path.starts_with('/') ? "/" : "") + join(parts, "/");
}

archive* new_tarball_reader() {
  // Named one by one: the catch-all may start outside programs.
  archive* reader = archive_read_new();
  archive_read_support_format_tar(reader);
  archive_read_support_filter_gzip(reader);
  archive_read_support_filter_bzip2(reader);
  archive_read_support_filter_xz(reader);
  archive_read_support_filter_zstd(reader);
  return reader;
}

// Where the files of this member belong, if it is one of a package's tarballs.
std::optional<std::string> prefix_of_tarball(int format, const std::string& member) {
  const int family = format & ARCHIVE_FORMAT_BASE_MASK;
  if (family == ARCHIVE_FORMAT_AR && member.starts_with("control.tar")) return "DEBIAN/";
  if (family == ARCHIVE_FORMAT_AR && member.starts_with("data.tar")) return "";
  if (family == ARCHIVE_FORMAT_ZIP && !contains(member, "/") &&
      any_glob_matches({"pkg-*.tar.zst", "info-*.tar.zst"}, member))
    return "";
  return std::nullopt;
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
    : archive_(new_tarball_reader(), archive_read_free), budget_(budget) {
  archive_read_support_format_zip_seekable(archive_.get());  // by its central directory, as pip reads it
  archive_read_support_format_ar(archive_.get());
  read_names_as_utf8(archive_.get());
  if (archive_read_open_filename(archive_.get(), file.string().c_str(), 65536) != ARCHIVE_OK) throw_damaged();
}

ArchiveReader::ArchiveReader(ArchiveReader& outer, std::string prefix)
    : archive_(new_tarball_reader(), archive_read_free), budget_(outer.budget_), prefix_(std::move(prefix)) {
  outer.block_.resize(kBlockSize);
  const auto next_block = [](archive* inner, void* context, const void** block) -> la_ssize_t {
    auto& source = *static_cast<ArchiveReader*>(context);
    *block = source.block_.data();
    const auto count = archive_read_data(source.archive_.get(), source.block_.data(), source.block_.size());
    if (count < 0) archive_copy_error(inner, source.archive_.get());
    // The tarball may hold endless padding, which no member pays for.
    const bool is_overlong = count > 0 && static_cast<std::uint64_t>(count) > source.paid_for_;
    source.paid_for_ -= count > 0 && !is_overlong ? count : 0;
    return count < 0 || is_overlong ? ARCHIVE_FATAL : count;
  };
  read_names_as_utf8(archive_.get());
  if (archive_read_open(archive_.get(), &outer, nullptr, next_block, nullptr) != ARCHIVE_OK) throw_damaged();
}

ArchiveReader::~ArchiveReader() = default;

void ArchiveReader::throw_damaged() const {
  const char* cause = archive_error_string(archive_.get());
  throw DamagedArchive(cause == nullptr ? "it is truncated or damaged" : trim(cause));
}

std::optional<Member> ArchiveReader::next() {
  while (true) {
    if (auto member = inner_ ? inner_->next_own_member() : std::nullopt) return member;
    inner_.reset();
    auto member = next_own_member();
    const auto prefix =
        member ? prefix_of_tarball(archive_format(archive_.get()), member->path) : std::nullopt;
    if (!prefix) return member;
    inner_.reset(new ArchiveReader(*this, *prefix));  // NOLINT(modernize-make-unique): it is private
  }
}

std::optional<Member> ArchiveReader::next_own_member() {
  throw_if_interrupted();
  const Utf8Names locale;
  archive_entry* entry = nullptr;
  const int status = archive_read_next_header(archive_.get(), &entry);
  if (status == ARCHIVE_EOF) return std::nullopt;
  if (status != ARCHIVE_OK && status != ARCHIVE_WARN) throw_damaged();
  paid_for_ = std::max<la_int64_t>(archive_entry_size(entry), 0);
  budget_.spend(paid_for_, 1);

  Member member;
  member.path =
      prefix_ + member_path(name_in(entry, archive_entry_pathname, archive_entry_pathname_w).value_or(""));
  member.executable = (archive_entry_perm(entry) & 0111U) != 0;
  if (const auto original = name_in(entry, archive_entry_hardlink, archive_entry_hardlink_w)) {
    member.type = Member::Type::HardLink;
    member.target = prefix_ + member_path(*original);
  } else if (const auto target = name_in(entry, archive_entry_symlink, archive_entry_symlink_w)) {
    member.type = Member::Type::SymbolicLink;
    member.target = *target;
  } else if (archive_entry_filetype(entry) == AE_IFREG) {
    member.type = Member::Type::File;
  } else if (archive_entry_filetype(entry) == AE_IFDIR) {
    member.type = Member::Type::Folder;
  }
  return member;
}

std::string ArchiveReader::read(std::size_t size) { return (inner_ ? *inner_ : *this).read_own(size); }

std::string ArchiveReader::read_own(std::size_t size) {
  std::string bytes(size, '\0');
  std::size_t filled = 0;
  while (filled < size) {
    const auto count = archive_read_data(archive_.get(), bytes.data() + filled, size - filled);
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
  return head.starts_with("!<arch>\ndebian-binary") || head.starts_with("PK\3\4") ||
         head.starts_with("PK\5\6") || head.starts_with("\x1f\x8b") || head.starts_with("BZh") ||
         head.starts_with("\3757zXZ") || head.starts_with("\x28\xb5\x2f\xfd") ||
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
