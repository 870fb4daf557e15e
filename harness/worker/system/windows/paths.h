#pragma once

// Between Windows's paths and the supervisor's, which are UTF-8 with forward slashes. A supervisor on Linux
// uses that system's paths, which Wine shows on one drive.

#include <algorithm>

#include "harness/protocol/channel.h"
#include "harness/protocol/wide_text.h"

namespace vt {

inline const std::string& host_drive() {
  static const std::string drive = [] {
    const char* name = std::getenv(channel::kHostDriveVariable);
    return name != nullptr ? name : "";
  }();
  return drive;
}

inline std::wstring windows_path(const std::string& path) {
  std::wstring wide = widened(path.starts_with('/') ? host_drive() + path : path);
  std::replace(wide.begin(), wide.end(), L'/', L'\\');
  return wide;
}

inline std::string supervisors_path(std::wstring_view wide) {
  std::string path = narrowed(wide);
  std::replace(path.begin(), path.end(), '\\', '/');
  return path.starts_with(host_drive()) ? path.substr(host_drive().size()) : path;
}

}  // namespace vt
