#pragma once

#include <cstdint>
#include <string>

namespace vt {

// How a process ended.
enum class Ending {
  Exited,
  Hung,  // and was ended by us
  IllegalInstruction,
  SegmentationFault,
  BusError,
  ArithmeticError,
  Abort,
  Trap,
  Killed,         // by the user or the out-of-memory killer, and not by a library
  MissingInWine,  // it called a function of Windows that Wine lacks
  Other,
};

struct Exit {
  Ending ending = Ending::Exited;
  int code = 0;
  std::string name{};  // the system's own; for a fault, only where that is not its signal's

  [[nodiscard]] bool ok() const { return ending == Ending::Exited && code == 0; }
  // Continues a sentence about the process: "died of an abort (SIGABRT)".
  [[nodiscard]] std::string describe() const;
};

Exit exit_of_windows_status(std::uint32_t status);

}  // namespace vt
