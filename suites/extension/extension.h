#pragma once

// Libraries, programs and packages that are meant to work with the libtorch under test.

#include "harness/model/report.h"
#include "probes/package/package.h"

namespace vt {

inline const std::string kExtensionChecks = "build/extension";

inline const std::string kGiveSearchPath =
    "Add that library's folder to its search paths, from $ORIGIN or @loader_path.";

struct Extension {
  std::string name;  // in the ids of its checks
  fs::path path;
  Package package;
  bool is_unasked = false;  // found among a Python's packages, and no part of the build

  [[nodiscard]] std::string id(const std::string& check) const {
    return join({kExtensionChecks, name, check}, "/");
  }
};

// Of --extension. Throws Unverified if one is missing, or holds no library or program.
std::vector<Extension> read_extensions(const Strings& paths, const fs::path& scratch);
// The packages of this interpreter that are linked with libtorch.
std::vector<Extension> find_installed_extensions(const std::string& python, const fs::path& scratch);

}  // namespace vt
