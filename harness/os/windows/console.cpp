#include "harness/os/console.h"

#include <fcntl.h>
#include <io.h>

#include <cstdio>

#include "harness/os/windows/handle.h"

namespace vt {
namespace {

HANDLE handle_of(Stream stream) {
  return GetStdHandle(stream == Stream::Output ? STD_OUTPUT_HANDLE : STD_ERROR_HANDLE);
}

// The console belongs to the shell, which gets its settings back.
class ConsoleSettings {
 public:
  ConsoleSettings() {
    SetConsoleOutputCP(CP_UTF8);
    for (const Stream stream : {Stream::Error, Stream::Output}) {
      if (DWORD mode = 0; handle_ == nullptr && GetConsoleMode(handle_of(stream), &mode) != 0) {
        handle_ = handle_of(stream);
        mode_ = mode;
        SetConsoleMode(handle_, mode | ENABLE_VIRTUAL_TERMINAL_PROCESSING);
      }
    }
  }
  ConsoleSettings(const ConsoleSettings&) = delete;
  ConsoleSettings& operator=(const ConsoleSettings&) = delete;
  ~ConsoleSettings() {
    SetConsoleOutputCP(code_page_);
    if (handle_ != nullptr) SetConsoleMode(handle_, mode_);
  }

 private:
  UINT code_page_ = GetConsoleOutputCP();
  HANDLE handle_ = nullptr;
  DWORD mode_ = 0;
};

}  // namespace

void prepare_standard_streams() {
  static const ConsoleSettings settings;
  _setmode(_fileno(stderr), _O_BINARY);
}

void print(Stream stream, std::string_view text) {
  for (DWORD count = 0; !text.empty(); text.remove_prefix(count)) {
    if (WriteFile(handle_of(stream), text.data(), text.size(), &count, nullptr) != 0) continue;
    const DWORD error = GetLastError();
    if (error == ERROR_BROKEN_PIPE || error == ERROR_NO_DATA || error == ERROR_INVALID_HANDLE) return;
    throw_system_error("write", stream == Stream::Output ? "standard output" : "standard error");
  }
}

// A console that does not take colour codes counts as none.
bool is_terminal(Stream stream) {
  DWORD mode = 0;
  return GetConsoleMode(handle_of(stream), &mode) != 0 && (mode & ENABLE_VIRTUAL_TERMINAL_PROCESSING) != 0;
}

std::optional<std::size_t> terminal_width(Stream stream) {
  CONSOLE_SCREEN_BUFFER_INFO screen{};
  if (GetConsoleScreenBufferInfo(handle_of(stream), &screen) == 0) return std::nullopt;
  return screen.srWindow.Right - screen.srWindow.Left + 1;
}

}  // namespace vt
