#pragma once

#include "harness/os/machine.h"

namespace vt {

// Of a program or module that runs beside libtorch. `part` is the middle of it, as in verify-torch-PART.so.
inline std::string worker_file_name(const std::string& part, const OrOther<Os>& os) {
  const bool is_program = part == "loader" || part == "probe";
  const char* suffix = os == Os::Windows ? (is_program ? ".exe" : ".dll") : is_program ? "" : ".so";
  return "verify-torch-" + part + suffix;
}

// The files that come with verify-torch, below the prefix that it is built or installed in.
struct Installation {
  fs::path prefix;

  [[nodiscard]] fs::path sources() const { return prefix / "share/verify-torch"; }
  [[nodiscard]] fs::path worker() const { return prefix / "libexec/verify-torch/worker"; }
  [[nodiscard]] fs::path timer() const {
    return prefix / "libexec/verify-torch" / worker_file_name("timer", own_os());
  }
  [[nodiscard]] fs::path probe() const {
    return prefix / "libexec/verify-torch" / worker_file_name("probe", own_os());
  }
};

}  // namespace vt
