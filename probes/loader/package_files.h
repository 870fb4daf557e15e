#pragma once

#include "probes/loader/dynamic_loader.h"
#include "probes/package/package.h"

namespace vt {

// A package's programs and libraries, at the paths that they have once it is installed.
class PackageFiles {
 public:
  explicit PackageFiles(const Package& package);

  // What its paths are relative to. It is made up for an archive.
  [[nodiscard]] const std::string& root() const { return root_; }
  [[nodiscard]] const std::vector<FilePointer>& all() const { return all_; }
  [[nodiscard]] std::string place_of(const std::string& path) const;
  [[nodiscard]] FilePointer open(const std::string& path, const Binary& user) const;
  // A file or a link of that name, wherever it lies; "" if there is none.
  [[nodiscard]] std::string find_by_name(const std::string& name, const Binary& user) const;

 private:
  void add(const Binary& binary);
  [[nodiscard]] std::string link_at(const std::string& place) const;
  [[nodiscard]] std::string through_links(const std::string& path) const;
  [[nodiscard]] Strings spellings_of(const std::string& path) const;

  const Package& package_;
  std::string root_;
  std::vector<FilePointer> all_;
  std::multimap<std::string, FilePointer> by_place_;  // in lower case, for Windows
  std::multimap<std::string, std::string> by_name_;   // the same; paths in the package
  StringMap links_;
};

// Whether this full path is in one of Homebrew's kegs, as a keg or a bottle spells it.
bool is_in_homebrew(const std::string& path);

}  // namespace vt
