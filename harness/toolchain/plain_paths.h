#pragma once

#include <memory>

#include "harness/os/files.h"

namespace vt {

// CMake and make give a meaning of their own to quotes, brackets, semicolons and more. This spells
// a path without them, through links that last as long as it does.
class PlainPaths {
 public:
  // An absolute path that is plain already comes back as it is.
  fs::path operator()(const fs::path& path);
  // The other way, for a path that a tool gave back.
  [[nodiscard]] std::string original(const std::string& path) const;

 private:
  std::unique_ptr<TemporaryFolder> links_;
};

}  // namespace vt
