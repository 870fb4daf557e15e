#include <dlfcn.h>

#include <fcntl.h>
#include <sys/resource.h>
#include <unistd.h>
#include <unwind.h>
#ifdef __GLIBC__
#include <link.h>
#endif

#include <algorithm>
#include <array>
#include <csignal>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <cstring>

#include "harness/protocol/resource_exhaustion.h"
#include "harness/worker/loader/loader.h"
#include "harness/worker/loader/posix/older_cpu.h"
#include "harness/worker/system/posix/program_counter.h"

namespace vt {
namespace {

pid_t supervised_process = 0;

bool is_runtime(const Dl_info& place) {
  for (const char* name : {"/libc.so", "/libpthread", "/libstdc++", "/libgcc_s", "/libc++", "/libsystem_",
                           "linux-vdso", "/verify-torch-loader"}) {
    if (std::strstr(place.dli_fname, name) != nullptr) return true;
  }
  return false;
}

// Darwin's backtrace() gives no frames on the signal handler's own stack, and musl has none.
struct Frames {
  Frames() { _Unwind_Backtrace(add, this); }

  static _Unwind_Reason_Code add(_Unwind_Context* context, void* raw) {
    Frames& frames = *static_cast<Frames*>(raw);
    frames.all[frames.count++] =
        reinterpret_cast<void*>(_Unwind_GetIP(context));  // NOLINT(performance-no-int-to-ptr)
    return frames.count < frames.all.size() ? _URC_NO_REASON : _URC_END_OF_STACK;
  }
  [[nodiscard]] void* const* begin() const { return all.data(); }
  [[nodiscard]] void* const* end() const { return all.data() + count; }

  std::array<void*, 32> all{};
  std::size_t count = 0;
};

// A return address may already lie in the next function.
void* call_before(void* return_address) { return static_cast<char*>(return_address) - 1; }

// abort() and memcpy() are never at fault, so their nearest caller is reported.
void* blamed_address(void* counter) {
  Dl_info place{};
  if (dladdr(counter, &place) != 0 && !is_runtime(place)) return counter;
  for (void* frame : Frames()) {
    if (dladdr(frame, &place) != 0 && !is_runtime(place)) return call_before(frame);
  }
  return counter;
}

// The address that the file's own headers give. An ELF file need not start at 0, and one that
// patchelf has rewritten often does not.
std::ptrdiff_t address_in_file(void* address, [[maybe_unused]] const Dl_info& place) {
#ifdef __GLIBC__
  Dl_info again{};
  if (link_map* image = nullptr;
      dladdr1(address, &again, reinterpret_cast<void**>(&image), RTLD_DL_LINKMAP) != 0)
    return static_cast<std::ptrdiff_t>(reinterpret_cast<std::uintptr_t>(address) - image->l_addr);
#endif
  return static_cast<char*>(address) - static_cast<char*>(place.dli_fbase);
}

void report_resource_exhaustion() {
  if (is_supervised() && is_out_of_resources()) FixedEvent("out-of-resources").send();
}

void add_place(FixedEvent& event, void* address) {
  Dl_info place{};
  if (dladdr(address, &place) == 0) return;
  std::array<char, 24> text{};
  std::snprintf(text.data(), text.size(), "0x%tx", address_in_file(address, place));
  event.text("library", place.dli_fname);
  event.text("address", text.data());
  event.text("symbol", place.dli_sname);
}

// After the crash event, since unwinding a corrupt stack may not end well.
void report_callers(void* blamed) {
  const Frames frames;
  const auto is_blamed = [&](void* frame) { return frame == blamed || call_before(frame) == blamed; };
  for (const auto* frame = std::find_if(frames.begin(), frames.end(), is_blamed);
       frame != frames.end() && *frame != nullptr; ++frame) {
    FixedEvent event("frame");
    add_place(event, *frame == blamed ? blamed : call_before(*frame));
    event.send();
  }
}

[[noreturn]] void die_of(int signal) {
  sigset_t only;
  sigemptyset(&only);
  sigaddset(&only, signal);
  sigprocmask(SIG_UNBLOCK, &only, nullptr);
  raise(signal);
  _exit(1);
}

// qemu 7 enters a handler with a misaligned stack.
#ifdef __x86_64__
[[gnu::force_align_arg_pointer]]
#endif
void report_crash(int signal, siginfo_t* /*info*/, void* context) {
  std::signal(signal, SIG_DFL);  // macOS ignores SA_RESETHAND for SIGILL and SIGTRAP
  // A second fault, as in this handler, must not hide the first.
  static volatile std::sig_atomic_t first_signal = 0;
  if (first_signal != 0) die_of(first_signal);
  first_signal = signal;
  if (signal != SIGILL) report_resource_exhaustion();
  void* address = program_counter(context);
  if (signal != SIGILL) address = blamed_address(address);
  FixedEvent event("crash");
  event.text("activity", activity.data());
  add_place(event, address);
  event.send();
  report_callers(address);
  raise(signal);  // so that the supervisor sees the real signal
}

void install_handlers() {
  static std::array<char, std::size_t{256} * 1024> spare_stack;  // for a stack overflow
  stack_t stack{};
  stack.ss_sp = spare_stack.data();
  stack.ss_size = spare_stack.size();
  sigaltstack(&stack, nullptr);

  struct sigaction action {};
  action.sa_sigaction = report_crash;
  action.sa_flags = static_cast<int>(SA_SIGINFO | SA_ONSTACK | SA_RESETHAND);
  // The supervisor sends SIGQUIT to ask a hung worker where it is.
  for (const int signal : {SIGILL, SIGSEGV, SIGBUS, SIGFPE, SIGABRT, SIGTRAP, SIGQUIT}) {
    sigaction(signal, &action, nullptr);
  }
}

}  // namespace

bool is_supervised() { return getpid() == supervised_process; }

void start_supervision() {
  supervised_process = getpid();
  fcntl(channel::kEvents, F_SETFD, FD_CLOEXEC);
  fcntl(channel::kCommands, F_SETFD, FD_CLOEXEC);
  install_handlers();
  std::atexit(report_resource_exhaustion);
}

// Every symbol is bound at once, as Python does it, so a missing one shows even if no check calls it.
void* open_library(const char* path, bool is_shared) {
  return dlopen(path, RTLD_NOW | (is_shared ? RTLD_GLOBAL : RTLD_LOCAL));
}

void* symbol_of(void* library, const char* name) { return dlsym(library, name); }
const char* load_error() { return dlerror(); }

}  // namespace vt

int main(int argc, char** argv) {
  const rlimit no_core_file{0, 0};
  setrlimit(RLIMIT_CORE, &no_core_file);
  vt::pass_for_older_cpu();
  return vt::load_and_run(argc, argv);
}
