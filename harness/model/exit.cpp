#include "harness/model/exit.h"

namespace vt {

std::string Exit::describe() const {
  switch (ending) {
    case Ending::Exited: return "exited with status " + std::to_string(code);
    case Ending::Hung: return "hung";
    case Ending::IllegalInstruction: return "died of an illegal instruction (SIGILL)";
    case Ending::SegmentationFault: return "died of a segmentation fault (SIGSEGV)";
    case Ending::BusError: return "died of a bus error (SIGBUS)";
    case Ending::ArithmeticError: return "died of an arithmetic exception (SIGFPE)";
    case Ending::Abort: return "died of an abort (SIGABRT)";
    case Ending::Trap: return "died of a trap (SIGTRAP)";
    default: return "died of " + name;
  }
}

}  // namespace vt
