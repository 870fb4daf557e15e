#include "harness/worker/system/files.h"

#include <fcntl.h>

#include <unistd.h>
#include <algorithm>
#include <array>
#include <cstdio>
#include <cstdlib>

namespace vt {

std::filesystem::path path_in_variable(const char* name) {
  const char* value = std::getenv(name);
  return value != nullptr ? value : "";
}

int open_to_append(const std::filesystem::path& file) {
  return open(file.c_str(), O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0600);
}

std::string standard_output_of(const std::function<void()>& action) {
  std::array<int, 2> ends{};
  if (pipe(ends.data()) != 0) return "";
  for (const int end : ends) fcntl(end, F_SETFL, O_NONBLOCK);
  const auto send_output_to = [](int descriptor) {
    std::fflush(stdout);
    dup2(descriptor, STDOUT_FILENO);
    close(descriptor);
  };
  const int usual = dup(STDOUT_FILENO);
  send_output_to(ends[1]);
  std::exception_ptr error;
  try {
    action();
  } catch (...) {
    error = std::current_exception();
  }
  send_output_to(usual);
  std::string text(16384, 0);
  text.resize(static_cast<std::size_t>(std::max<ssize_t>(read(ends[0], text.data(), text.size()), 0)));
  close(ends[0]);
  if (error) std::rethrow_exception(error);
  return text;
}

}  // namespace vt
