#pragma once

// Every binary of a wheel, archive, folder or single file, and what the package says of itself.

#include "harness/model/facts.h"
#include "harness/os/files.h"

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
  Strings unsafe_paths;  // members that would land outside the folder they are unpacked in
  StringMap links;       // a link's file name, and its target's
  std::string wheel;     // the WHEEL file
  std::string metadata;  // the METADATA file
  StringMap settings_texts;
  std::string compiler_flags;
  std::string abi;
};

// Executes nothing, and writes only in `scratch`. Throws Unverified past the limits in archive.h.
Package scan_package(const fs::path& path, const fs::path& scratch);

// What the package's files say of the build.
void describe_package(Build& build, const Package& package);

}  // namespace vt
