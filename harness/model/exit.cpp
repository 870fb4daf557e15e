#include "harness/model/exit.h"

#include <array>
#include <cstdio>

#include "harness/protocol/windows_status.h"

namespace vt {

std::string Exit::describe() const {
  const auto died_of = [&](const std::string& fault, const char* signal) {
    return "died of " + fault + " (" + (name.empty() ? signal : name) + ')';
  };
  switch (ending) {
    case Ending::Exited: return "exited with status " + std::to_string(code);
    case Ending::Hung: return "hung";
    case Ending::IllegalInstruction: return died_of("an illegal instruction", "SIGILL");
    case Ending::SegmentationFault: return died_of("a segmentation fault", "SIGSEGV");
    case Ending::BusError: return died_of("a bus error", "SIGBUS");
    case Ending::ArithmeticError: return died_of("an arithmetic exception", "SIGFPE");
    case Ending::Abort: return died_of("an abort", "SIGABRT");
    case Ending::Trap: return died_of("a trap", "SIGTRAP");
    case Ending::MissingInWine: return "called " + name + ", which Wine lacks";
    default: return "died of " + name;
  }
}

Exit exit_of_windows_status(std::uint32_t status) {
  namespace windows = windows_status;
  std::array<char, 16> digits{};
  std::snprintf(digits.data(), digits.size(), "0x%08X", status);
  const std::string number = digits.data();
  switch (status) {
    case windows::kIllegalInstruction: return {Ending::IllegalInstruction, 0, number};
    case windows::kAccessViolation: return {Ending::SegmentationFault, 0, "access violation, " + number};
    case windows::kStackOverflow: return {Ending::SegmentationFault, 0, "stack overflow, " + number};
    case windows::kPageError: return {Ending::BusError, 0, number};
    case windows::kAbort: return {Ending::Abort, 0, number};
    case windows::kHeapCorruption: return {Ending::Abort, 0, "corrupt heap, " + number};
    case windows::kCxxException: return {Ending::Abort, 0, "uncaught C++ exception"};
    case windows::kBreakpoint: return {Ending::Trap, 0, number};
    case windows::kControlC: return {Ending::Killed, 0, "Ctrl-C"};
    case windows::kMissingInWine: return {Ending::MissingInWine, 0, "a function"};
    default: break;
  }
  if (status >= windows::kFirstArithmeticError && status <= windows::kLastArithmeticError)
    return {Ending::ArithmeticError, 0, number};
  const bool is_exception = status >> 28U == 0xc;
  return is_exception ? Exit{Ending::Other, 0, "exception " + number}
                      : Exit{.code = static_cast<int>(status)};
}

}  // namespace vt
