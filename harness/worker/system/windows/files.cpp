#include "harness/worker/system/files.h"

#include <fcntl.h>
#include <io.h>
#include <sys/stat.h>

#include "harness/worker/system/windows/paths.h"

namespace vt {

std::filesystem::path path_in_variable(const char* name) {
  const wchar_t* value = _wgetenv(widened(name).c_str());
  return value != nullptr ? windows_path(narrowed(value)) : L"";
}

int open_to_append(const std::filesystem::path& file) {
  return _wopen(file.c_str(), _O_WRONLY | _O_CREAT | _O_APPEND | _O_BINARY | _O_NOINHERIT,
                _S_IREAD | _S_IWRITE);
}

// libtorch has another C library than this module, with a standard output of its own.
std::string standard_output_of(const std::function<void()>& action) {
  action();
  return "";
}

}  // namespace vt
