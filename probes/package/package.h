#pragma once

// Every binary of a wheel, archive, folder or single file, and what the package says of itself.

#include "probes/binary/binary.h"
#include "probes/package/record.h"

namespace vt {

struct UnreadFile {
  std::string path;
  std::string detail;  // the reader's complaint, or the start of the file
};

struct Package {
  enum class Kind {
    Archive,
    Folder,
    SingleFile,
    Prefix,      // torch's own files in a shared prefix, and what they need from it
    LocalBuild,  // a checkout or /usr/local, which is meant for this machine alone
  };
  Kind kind = Kind::Folder;
  std::string name;
  fs::path root;  // of a folder
  std::vector<Binary> binaries;
  std::vector<UnreadFile> damaged;
  std::vector<UnreadFile> named_as_binaries;  // and found to be none
  Strings unsafe_paths;     // members that would land outside the folder they are unpacked in
  StringMap links;          // a link's path, and its target as seen from its folder
  std::string wheel;        // the WHEEL file
  std::string metadata;     // the METADATA file
  std::string conda_index;  // info/index.json
  std::string debian_control;
  std::string torch_internals;   // torch/_utils_internal.py, which marks PyTorch's Python package
  std::string homebrew_receipt;  // "{}" for a keg that has none
  fs::path system_root;          // as Layout's
  // Only at Depth::Everything:
  std::optional<RecordFindings> record;
  std::map<std::string, Strings> headers;  // PyTorch's own, each with what it includes for certain
  StringMap settings_texts;
  std::string compiler_flags;
  std::string abi;

  [[nodiscard]] bool has_package_manager() const {
    return !(conda_index + debian_control + homebrew_receipt).empty();
  }
};

// Each with the reason.
std::vector<UnreadFile> damaged_files(const Package& package);

// Executes nothing, and writes only in `scratch`. Throws Unverified past the limits in archive.h.
Package scan_package(const fs::path& path, const fs::path& scratch, Depth depth);
// Only these files and folders, which are named by their paths below `root`.
Package scan_parts(const fs::path& root, const std::vector<fs::path>& parts, const fs::path& scratch,
                   Depth depth);

// What the package's files say of the build.
void describe_package(Build& build, const Package& package);

}  // namespace vt
