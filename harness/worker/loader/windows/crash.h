#pragma once

#include <windows.h>

namespace vt {

void install_crash_handlers();
// Windows catches a crash in a DLL's start-up, and only says that the DLL did not load. If there was one
// since forget_crash(), this reports it and ends the process.
void end_if_crashed();
void forget_crash();
// Reports where the thread is, and ends the process.
[[noreturn]] void report_hang(HANDLE thread);

}  // namespace vt
