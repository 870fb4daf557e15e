#pragma once

#include "harness/supervisor/event_stream.h"

namespace vt {

// Its demangled name, or "" if the library has no symbol for it.
std::string function_of(const Frame& frame);

// "backtrace:" and a line for each of the innermost calls, or "" if the worker sent none.
std::string describe_backtrace(std::vector<Frame> frames);

}  // namespace vt
