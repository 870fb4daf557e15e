#pragma once

#ifdef _WIN32
#include <windows.h>
#else
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>
#endif

#include <cstddef>

namespace vt {

// Whether a limit (ulimit, a cgroup) leaves this process too little memory or no further thread.
// Libraries then fail in any way at all, through no fault of the build. A signal handler may call it.
inline bool is_out_of_resources() {
  constexpr std::size_t kAmple = std::size_t{512} << 20U;  // OpenBLAS maps 128 MB at a time
#ifdef _WIN32
  void* untouched = VirtualAlloc(nullptr, kAmple, MEM_RESERVE | MEM_COMMIT, PAGE_READWRITE);
  if (untouched == nullptr) return true;
  VirtualFree(untouched, 0, MEM_RELEASE);
#else
  void* untouched = mmap(nullptr, kAmple, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (untouched == MAP_FAILED) return true;
  munmap(untouched, kAmple);
#endif
#ifdef __linux__
  // Threads and processes count against the same limits. fork() would run the libraries' handlers.
  const pid_t child = vfork();  // NOLINT(clang-analyzer-security.insecureAPI.vfork)
  if (child == 0) _exit(0);
  if (child < 0) return true;
  waitpid(child, nullptr, 0);
#endif
  return false;
}

}  // namespace vt
