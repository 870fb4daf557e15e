#include "harness/worker/system/files.h"

#include <fcntl.h>

#include <cstdlib>

namespace vt {

std::filesystem::path path_in_variable(const char* name) {
  const char* value = std::getenv(name);
  return value != nullptr ? value : "";
}

int open_to_append(const std::filesystem::path& file) {
  return open(file.c_str(), O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0600);
}

}  // namespace vt
