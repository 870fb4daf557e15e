#pragma once

#include "probes/binary/bytes.h"
#include "probes/package/archive.h"
#include "probes/package/package.h"

namespace vt {

// Adds files to a package, recognising them by content. A member of an archive is spooled to a
// scratch file only if it is a binary or an archive, one at a time.
class PackageScanner {
 public:
  PackageScanner(Package& package, const fs::path& outermost, fs::path scratch)
      : package_(package), budget_(outermost), scratch_(std::move(scratch)) {}

  // Names are relative to the package's root.
  void add_folder(const fs::path& folder);
  void add_file(const fs::path& file, const std::string& name);
  void add_archive(const fs::path& file, const std::string& prefix, int depth);

 private:
  void add_member(ArchiveReader& reader, const std::string& name, int depth);
  void add_content(const Bytes& bytes, const fs::path& file, const std::string& name, int depth);
  void add_binary(const Bytes& bytes, const std::string& name);
  void note_if_named_as_binary(const std::string& name, const std::string& head);
  std::string* text_slot(const std::string& name);

  Package& package_;
  ArchiveBudget budget_;
  fs::path scratch_;
};

}  // namespace vt
