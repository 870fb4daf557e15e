#pragma once

// Windows alone: between its UTF-16 and the UTF-8 that both processes use.

#include <windows.h>

#include <string>
#include <string_view>

namespace vt {

inline std::wstring widened(std::string_view text) {
  std::wstring wide(text.size(), 0);
  const auto size = static_cast<int>(text.size());
  wide.resize(MultiByteToWideChar(CP_UTF8, 0, text.data(), size, wide.data(), size));
  return wide;
}

inline std::string narrowed(std::wstring_view wide) {
  std::string text(3 * wide.size(), 0);
  const auto size = static_cast<int>(wide.size());
  text.resize(WideCharToMultiByte(CP_UTF8, 0, wide.data(), size, text.data(), 3 * size, nullptr, nullptr));
  return text;
}

}  // namespace vt
