#pragma once

// Windows does not say which DLL or function is missing, and Wine loads a DLL that lacks functions. So the
// files are read.

#include "harness/toolchain/subject.h"

namespace vt {

struct MissingImport {
  enum class Owner { Build, Host, Gpu };  // who should have supplied it
  Owner owner;
  std::string finding;
  std::string fix;
};

// The first thing that the DLL or program needs, however indirectly, and would not get.
std::optional<MissingImport> find_missing_import(const Subject& subject, const fs::path& library);
// The first such thing for each of the files that these bring into one process.
std::vector<MissingImport> find_missing_imports(const Subject& subject,
                                                const std::vector<fs::path>& libraries);

}  // namespace vt
