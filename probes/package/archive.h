#pragma once

// Zips (wheels, jars), tarballs, and conda's and Debian's packages, read as streams.

#include <functional>
#include <memory>

#include "harness/os/files.h"

struct archive;

namespace vt {

// Ten times a CUDA wheel with all its libraries, or more. One budget serves nested archives too.
struct ArchiveBudget {
  static constexpr std::uint64_t kMostBytes = std::uint64_t{64} * 1000 * 1000 * 1000;
  static constexpr std::uint64_t kLargestMember = std::uint64_t{16} * 1000 * 1000 * 1000;
  static constexpr std::uint64_t kMostEntries = 500000;
  static constexpr int kDeepestNesting = 3;
  // Real libraries shrink less than tenfold. Only archives that unpack past 1 GB are held to this.
  static constexpr std::uint64_t kHighestRatio = 200;

  explicit ArchiveBudget(const fs::path& outermost);
  void spend(std::uint64_t more_bytes, std::uint64_t more_entries);

  std::string name;
  std::uint64_t allowed_bytes;
  std::uint64_t bytes = 0;
  std::uint64_t entries = 0;
};

// The archive's own structure, or a member's data, is damaged.
struct DamagedArchive : std::runtime_error {
  using std::runtime_error::runtime_error;
};

struct Member {
  enum class Type { File, Folder, SymbolicLink, HardLink, Other };
  std::string path;
  Type type = Type::Other;
  std::string target;  // of a link
  bool executable = false;
};

// A .conda and a .deb are read as the files of the tarballs in them, with Debian's control files in DEBIAN/.
class ArchiveReader {
 public:
  ArchiveReader(const fs::path& file, ArchiveBudget& budget);
  ArchiveReader(const ArchiveReader&) = delete;
  ArchiveReader& operator=(const ArchiveReader&) = delete;
  ~ArchiveReader();

  std::optional<Member> next();
  // Up to `size` more bytes of the current member; fewer only at its end.
  std::string read(std::size_t size);
  void read_rest(const std::function<void(std::string_view)>& take_block);

 private:
  // Of the tarball that is the current member of `outer`.
  ArchiveReader(ArchiveReader& outer, std::string prefix);
  [[noreturn]] void throw_damaged() const;
  std::optional<Member> next_own_member();
  std::string read_own(std::size_t size);

  std::unique_ptr<archive, int (*)(archive*)> archive_;
  ArchiveBudget& budget_;
  std::uint64_t paid_for_ = 0;
  std::string prefix_;
  std::vector<char> block_;  // that was last handed to `inner_`
  std::unique_ptr<ArchiveReader> inner_;
};

bool may_be_archive(std::string_view head);
bool is_archive(const fs::path& file);
// Whether a member's path is absolute or climbs out.
bool escapes(const std::string& member_path);

}  // namespace vt
