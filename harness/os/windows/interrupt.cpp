#include "harness/os/interrupt.h"

#include <windows.h>

#include <atomic>
#include <cstdlib>

#include "harness/protocol/windows_status.h"

namespace vt {
namespace {

std::atomic<bool> is_interrupted = false;

BOOL WINAPI on_console_event(DWORD event) {
  is_interrupted = true;
  // When the console closes, the process ends as soon as this returns.
  if (event != CTRL_C_EVENT && event != CTRL_BREAK_EVENT) Sleep(INFINITE);
  return TRUE;
}

}  // namespace

void catch_interrupts() {
  SetConsoleCtrlHandler(on_console_event, TRUE);
  // Children inherit it, so that none waits behind a dialog.
  SetErrorMode(SEM_FAILCRITICALERRORS | SEM_NOOPENFILEERRORBOX | SEM_NOGPFAULTERRORBOX);
}

void throw_if_interrupted() {
  if (is_interrupted) throw Unverified("interrupted");
}

void pass_on_interrupt() {
  if (is_interrupted) std::exit(static_cast<int>(windows_status::kControlC));
}

}  // namespace vt
