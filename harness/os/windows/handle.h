#pragma once

#include <memory>

#include "harness/model/error.h"
#include "harness/protocol/wide_text.h"

namespace vt {

struct CloseWindowsHandle {
  void operator()(HANDLE handle) const { CloseHandle(handle); }
};
using Handle = std::unique_ptr<void, CloseWindowsHandle>;

// Throws Unverified with the last error's meaning: "cannot <action> <subject>: Access is denied".
[[noreturn]] inline void throw_system_error(const std::string& action, const std::string& subject) {
  const DWORD code = GetLastError();
  std::wstring words(512, 0);
  words.resize(FormatMessageW(FORMAT_MESSAGE_FROM_SYSTEM | FORMAT_MESSAGE_IGNORE_INSERTS, nullptr, code, 0,
                              words.data(), words.size(), nullptr));
  words.resize(words.find_last_not_of(L" .\r\n") + 1);
  throw Unverified("cannot " + action + ' ' + subject + ": " + narrowed(words));
}

}  // namespace vt
