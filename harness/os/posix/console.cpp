#include "harness/os/console.h"

#include <fcntl.h>
#include <sys/ioctl.h>
#include <cstdio>
#include "harness/os/machine.h"
#include "harness/os/posix/descriptor.h"

namespace vt {
namespace {

std::FILE* stdio_of(Stream stream) { return stream == Stream::Output ? stdout : stderr; }

}  // namespace

void prepare_standard_streams() {
  for (int number = 0; number <= 2; ++number) {
    if (fcntl(number, F_GETFD) < 0) open("/dev/null", O_RDWR);
  }
}

void print(Stream stream, std::string_view text) {
  std::FILE* file = stdio_of(stream);
  if ((std::fwrite(text.data(), 1, text.size(), file) != text.size() || std::fflush(file) != 0) &&
      errno != EPIPE)
    throw_system_error("write", stream == Stream::Output ? "standard output" : "standard error");
}

bool is_terminal(Stream stream) {
  return isatty(fileno(stdio_of(stream))) != 0 && environment_variable("TERM") != "dumb";
}

std::optional<std::size_t> terminal_width(Stream stream) {
  winsize size{};
  if (ioctl(fileno(stdio_of(stream)), TIOCGWINSZ, &size) != 0 || size.ws_col == 0) return std::nullopt;
  return size.ws_col;
}

}  // namespace vt
