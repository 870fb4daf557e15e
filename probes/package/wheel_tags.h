#pragma once

#include "probes/package/package.h"

namespace vt {

// A wheel's platform tag, such as macosx_10_9_x86_64.
struct PlatformTag {
  std::string text;
  std::string family;   // macosx, manylinux, musllinux, linux, win or any; "" if pip knows none such
  std::string version;  // of macOS or of the C library
  OrOther<Arch> arch;
};
PlatformTag parse_platform_tag(const std::string& text);

struct WheelClaims {
  std::vector<PlatformTag> in_name;
  std::vector<PlatformTag> in_wheel_file;
  std::string version;
  Strings dependencies;  // names in lower case with hyphens, without the extras

  // pip goes by the name, and an installed wheel has only its WHEEL file.
  [[nodiscard]] const std::vector<PlatformTag>& tags() const {
    return in_name.empty() ? in_wheel_file : in_name;
  }
  // The tag of that family which promises the oldest system.
  [[nodiscard]] const PlatformTag* oldest(const std::string& family, const OrOther<Arch>& arch) const;
};
WheelClaims read_claims(const Package& package);

}  // namespace vt
