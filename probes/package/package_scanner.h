#pragma once

#include "probes/binary/bytes.h"
#include "probes/package/archive.h"
#include "probes/package/package.h"

namespace vt {

// Adds files to a package, recognising them by content. A member of an archive is spooled to a
// scratch file only if it is a binary or an archive, one at a time.
class PackageScanner {
 public:
  PackageScanner(Package& package, const fs::path& outermost, fs::path scratch, Depth depth)
      : package_(package), budget_(outermost), scratch_(std::move(scratch)), depth_(depth) {}

  // Names are relative to the package's root.
  void add_folder(const fs::path& folder);
  void add_file(const fs::path& file, const std::string& name);
  // The package itself, which is compared with its RECORD if it is a wheel.
  void add_outermost_archive(const fs::path& file);
  // PyTorch's headers in a folder that holds others too.
  void add_headers(const fs::path& include_folder);

 private:
  struct Found {
    std::string name;
    int nesting = 0;  // in how many archives it lies
    bool executable = true;
  };
  void add_archive(const fs::path& file, const std::string& prefix, int nesting);
  void add_member(ArchiveReader& reader, const Found& found);
  void add_content(const Bytes& bytes, const fs::path& file, const Found& found);
  void add_binary(const Bytes& bytes, const Found& found);
  void add_text(const std::string& name, const std::string& text);
  void note_if_named_as_binary(const std::string& name, const std::string& head);
  void note_file(const std::string& name);
  [[nodiscard]] bool wants_text(const std::string& name);
  std::string* text_slot(const std::string& name);
  void hold(std::uint64_t bytes);

  Package& package_;
  ArchiveBudget budget_;
  fs::path scratch_;
  Depth depth_;
  std::optional<Record> record_;
  std::uint64_t bytes_held_ = 0;
};

}  // namespace vt
