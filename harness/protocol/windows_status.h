#pragma once

// What a Windows process ends with, where it does not choose its own exit code.

#include <cstdint>

namespace vt::windows_status {

inline constexpr std::uint32_t kBreakpoint = 0x80000003;
inline constexpr std::uint32_t kMissingInWine = 0x80000100;
inline constexpr std::uint32_t kAccessViolation = 0xc0000005;
inline constexpr std::uint32_t kPageError = 0xc0000006;
inline constexpr std::uint32_t kIllegalInstruction = 0xc000001d;
inline constexpr std::uint32_t kFirstArithmeticError = 0xc000008d;
inline constexpr std::uint32_t kDivisionByZero = 0xc0000094;
inline constexpr std::uint32_t kLastArithmeticError = 0xc0000095;
inline constexpr std::uint32_t kStackOverflow = 0xc00000fd;
inline constexpr std::uint32_t kDllNotFound = 0xc0000135;
inline constexpr std::uint32_t kControlC = 0xc000013a;
inline constexpr std::uint32_t kHeapCorruption = 0xc0000374;
inline constexpr std::uint32_t kAbort = 0xc0000409;
inline constexpr std::uint32_t kCxxException = 0xe06d7363;

}  // namespace vt::windows_status
